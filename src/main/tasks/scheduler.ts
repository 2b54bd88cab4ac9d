// Starts saved tasks on time. Any number of processes may do so: the store gives each start to one.
import { statSync } from 'node:fs'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import { MINUTE } from '../../shared/text/units.ts'
import { explainFailure } from '../store/database.ts'
import { lastRunOf } from './inventory.ts'
import { noteSchedule, readSaved, savedFiles } from './saved.ts'
import { withLapses, withRefusal, withStartTaken } from './timetable.ts'
import type { Listeners } from '../../shared/api/bridge.ts'
import type { Records } from '../store/reader.ts'
import { loadTask } from './task-file.ts'

function versionOf(file: string): { version: string; changedAt: number } {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file)
    return { version: [ino, size, mtimeMs, ctimeMs].join(), changedAt: ctimeMs }
  } catch (error) {
    return { version: messageOf(error), changedAt: Infinity }
  }
}

function refuseIfHeld(records: Records, file: string): void {
  const { name } = loadTask(file)
  const owner = savedFiles(records.store).find((other) => {
    const { task } = readSaved(other)
    return task?.schedule && task.name === name
  })
  if (owner && owner !== file)
    throw new Refusal(
      `${owner} already has the schedule for the name "${name}". Give each task its own name.`,
    )
  const last = lastRunOf(records, name, file)
  if (last?.held) throw new Refusal(`Run ${last.card.run} was halted, and nobody had cleared it.`)
}

/** Looks once a minute, on the minute. Returns the function that stops it, which waits for starts under way. */
export function keepSchedules(
  records: Records,
  startTask: (file: string) => Promise<unknown>,
  listeners: Listeners,
): () => Promise<void> {
  const { store, clock } = records
  const versions = new Map<string, string>()
  const starting = new Set<Promise<void>>()
  const reportFailure = store.diagnostics.reporter('Cannot keep a schedule')
  let lastRound = clock.now()
  let cancel: () => void

  async function start(file: string, due: number): Promise<void> {
    try {
      refuseIfHeld(records, file)
      await startTask(file)
      store.tasks.update(file, (timetable) => ({ ...timetable, startingAt: null }))
    } catch (error) {
      const why = explainFailure(error)
      const isNews = store.tasks.timetableOf(file).refused?.why !== why
      store.tasks.update(file, (timetable) => withRefusal(timetable, due, why))
      listeners.changed([])
      if (isNews)
        listeners.alert({ title: `${readSaved(file).name} did not start`, body: why, route: '/tasks' })
    }
  }

  function attend(file: string, now: number): void {
    const { version, changedAt } = versionOf(file)
    if (versions.get(file) !== version)
      noteSchedule(store, file, readSaved(file).schedule, Math.min(now, Math.max(lastRound, changedAt)))
    versions.set(file, version)

    const claim: { due?: number | null } = {}
    store.tasks.update(file, (timetable) => {
      const settled = withLapses(timetable, now)
      const taken = withStartTaken(settled, now)
      claim.due = taken?.startingAt
      return taken ?? settled
    })
    if (!claim.due) return
    const started = start(file, claim.due)
      .catch(reportFailure)
      .finally(() => starting.delete(started))
    starting.add(started)
  }

  function makeRound(): void {
    const now = clock.now()
    cancel = clock.after(MINUTE - (now % MINUTE), makeRound)
    try {
      const lapsed = store.tasks.countLapsed()
      for (const file of savedFiles(store)) attend(file, now)
      if (store.tasks.countLapsed() !== lapsed) listeners.changed([])
      lastRound = now
    } catch (error) {
      reportFailure(error)
    }
  }

  makeRound()
  return async () => {
    cancel()
    await Promise.all(starting)
  }
}
