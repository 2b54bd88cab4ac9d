// Every saved task: what stops it, when it starts and how it last ended.
import { STEPS_PER_ITEM, describeCheck, describeItems } from '../../shared/task/checks.ts'
import type { SavedTask, TaskOutline } from '../../shared/views/saved-tasks.ts'
import { type Task, isScripted, limitsOf } from '../../shared/task/task.ts'
import { nextStart } from './schedule.ts'
import { briefingFor } from './briefing.ts'
import { lastDrillOf } from './last-drill.ts'
import { lastRunOf } from './holds.ts'
import { nextStartOf } from './next-start.ts'
import { lookAtAll, sharesName } from './saved.ts'
import { withLapses } from './timetable.ts'
import { settleTrial } from './first-items.ts'
import type { Records } from '../store/reader.ts'
import { agentKindOf } from '../../shared/task/agent.ts'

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
    agent: agentKindOf(task),
  }
}

/** By name. */
export function listTasks(records: Records): SavedTask[] {
  const { store, clock } = records
  const now = clock.now()
  const all = lookAtAll(store, now)
  return all
    .map((saved): SavedTask => {
      const { path, name, isNamed, task, problem } = saved
      store.tasks.update(path, (timetable) => withLapses(timetable, now))
      const { schedule, missed, refused } = store.tasks.timetableOf(path)
      const { card, hold } = lastRunOf(records, path)
      return {
        path,
        name,
        outline: task ? outlineOf(task) : null,
        problem: problem ?? null,
        schedule,
        nextAt: schedule === null ? null : nextStart(schedule, now),
        next: nextStartOf(records, saved, all),
        missed,
        refused,
        last: card
          ? {
              run: card.run,
              status: card.status,
              reason: card.reason,
              standing: card.standing,
              detail: card.detail,
              started_at: card.started_at,
              ended_at: card.ended_at,
            }
          : null,
        drill: lastDrillOf(store, path),
        held: hold !== undefined && schedule !== null,
        notes: store.notes.list({ name, file: path, isNamed }).length,
        namesakes: all.flatMap((other) => (other !== saved && sharesName(other, saved) ? other.path : [])),
      }
    })
    .toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }))
}

/** A person has seen its hold and the starts that did not happen. */
export function clearTask(records: Records, file: string): void {
  const { tasks } = records.store
  settleTrial(records, file)
  tasks.settle(file)
  tasks.update(file, (timetable) => ({
    ...withLapses(timetable, records.clock.now()),
    missed: null,
    refused: null,
    paged: undefined,
  }))
}
