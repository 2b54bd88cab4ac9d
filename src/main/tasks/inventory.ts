// Every saved task: what stops it, when it starts and how it last ended.
import { existsSync } from 'node:fs'
import { standingOf } from '../../shared/log/endings.ts'
import { STEPS_PER_ITEM, describeCheck, describeItems } from '../../shared/task/checks.ts'
import type { SavedTask, TaskOutline } from '../../shared/views/saved-tasks.ts'
import { type RunCard, cardOf } from '../../shared/views/summary.ts'
import { type Task, isScripted, limitsOf } from '../../shared/task/task.ts'
import { nextStart } from './schedule.ts'
import { briefingFor } from './briefing.ts'
import { lastDrillOf } from './last-drill.ts'
import { noteSchedule, readSaved, savedFiles } from './saved.ts'
import { withLapses } from './timetable.ts'
import type { Records } from '../store/reader.ts'

/** A file that was moved keeps its runs by its name; a namesake that still exists keeps its own. */
export function lastRunOf(
  { store, reader }: Records,
  name: string,
  file: string,
): { card: RunCard; held: boolean } | undefined {
  const last = store.tasks.latestRuns(name, file).find((run) => run.file === file || !existsSync(run.file))
  if (!last) return undefined
  const card = store.runs.cardOf(last.run) ?? cardOf(reader.state(last.run))
  return { card, held: standingOf(card) === 'Halted' && (last.clearedSeq ?? -1) < card.seq }
}

function outlineOf(task: Task): TaskOutline {
  const separately = task.items?.separately ?? false
  const stepsPerItem = separately && task.limits.steps === undefined
  const { steps, tokens, usd, timeMs } = limitsOf(task.limits)
  const { reach, asks } = briefingFor(task)
  return {
    folder: task.folder,
    limits: { steps: stepsPerItem ? STEPS_PER_ITEM : steps, stepsPerItem, tokens, usd, timeMs },
    // The first sentence only names the folder.
    tools: [...reach.slice(1), ...asks],
    checks: [...(task.items ? [describeItems(task.items)] : []), ...task.done_when.map(describeCheck)],
    separately,
    onlyNew: task.items?.only_new ?? false,
    scripted: isScripted(task),
  }
}

/** By name. */
export function listTasks(records: Records): SavedTask[] {
  const { store, clock } = records
  const now = clock.now()
  const readings = savedFiles(store).map((path) => ({ path, ...readSaved(path) }))
  return readings
    .map(({ path, name, task, problem, schedule: written }): SavedTask => {
      noteSchedule(store, path, written, now)
      store.tasks.update(path, (timetable) => withLapses(timetable, now))
      const { schedule, missed, refused } = store.tasks.timetableOf(path)
      const { card, held = false } = lastRunOf(records, name, path) ?? {}
      return {
        path,
        name,
        outline: task ? outlineOf(task) : null,
        problem: problem ?? null,
        schedule,
        nextAt: schedule === null ? null : nextStart(schedule, now),
        missed,
        refused,
        last: card
          ? {
              run: card.run,
              status: card.status,
              reason: card.reason,
              detail: card.detail,
              started_at: card.started_at,
            }
          : null,
        drill: lastDrillOf(store, path),
        held: held && schedule !== null,
        notes: store.notes.list(name).length,
        namesakes: readings.flatMap((other) =>
          other.name === name && other.path !== path ? other.path : [],
        ),
      }
    })
    .toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }))
}

/** A person has seen its halt and the starts that did not happen. */
export function clearTask(records: Records, file: string): void {
  const { tasks } = records.store
  const last = lastRunOf(records, readSaved(file).name, file)
  if (last?.held) tasks.clearRun(last.card.run, last.card.seq)
  tasks.update(file, (timetable) => ({
    ...withLapses(timetable, records.clock.now()),
    missed: null,
    refused: null,
  }))
}
