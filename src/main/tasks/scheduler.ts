// Starts saved tasks on time. Any number of processes may do so: the store gives each start, and each page, to one.
import { statSync } from 'node:fs'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import { dateAndTime } from '../../shared/text/format.ts'
import { MINUTE } from '../../shared/text/units.ts'
import { lapsesInWords } from '../../shared/views/saved-tasks.ts'
import { queuePage } from '../paging/routes.ts'
import { missedPage } from '../paging/wording.ts'
import { explainFailure } from '../store/database.ts'
import { joinKeepers } from '../store/keepers.ts'
import type { Records } from '../store/reader.ts'
import { type Explain, foreseeRefusals } from './foresight.ts'
import { outlookOf } from './next-start.ts'
import { lookAt, lookAtAll, savedFiles } from './saved.ts'
import { withAnswer, withLapses, withLapsesPaged, withRefusal, withStartTaken } from './timetable.ts'

function versionOf(file: string): { version: string; changedAt: number } {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file)
    return { version: [ino, size, mtimeMs, ctimeMs].join(), changedAt: ctimeMs }
  } catch (error) {
    return { version: messageOf(error), changedAt: Infinity }
  }
}

function pageLapses({ store, clock }: Records, file: string): void {
  const now = clock.now()
  if (!withLapsesPaged(store.tasks.timetableOf(file), now)) return
  const { name, webhook } = lookAt(store, file, now)
  store.db.syncedTransaction(() => {
    const paged = withLapsesPaged(store.tasks.timetableOf(file), now)
    if (!paged) return
    store.tasks.update(file, () => paged.timetable)
    const page = missedPage(name, lapsesInWords(paged.news, dateAndTime).join('\n'), webhook)
    queuePage(store, { notify: { webhook }, quiet: false }, page, now)
  })
}

/** Looks once a minute, on the minute. Returns the function that stops it, which waits for starts under way. */
export function keepSchedules(
  records: Records,
  startTask: (file: string) => Promise<unknown>,
  { onLapse, explain }: { onLapse?: () => void; explain?: Explain } = {},
): () => Promise<void> {
  const { store, clock } = records
  const versions = new Map<string, string>()
  const starting = new Set<Promise<void>>()
  const reportFailure = store.diagnostics.reporter('Cannot keep a schedule')
  const leave = joinKeepers(store.home)
  let lastRound = clock.now()
  let cancel: () => void

  async function start(file: string, due: number, now: number): Promise<void> {
    try {
      const all = lookAtAll(store, now)
      const saved = all.find(({ path }) => path === file)
      if (!saved) return
      const outlook = outlookOf(records, saved, all, due, now)
      if (outlook.at === null) throw new Refusal(outlook.why)
      if (outlook.kind === 'runs')
        await startTask(file).catch((error: unknown) => {
          // What was foreseen has the cure for this process.
          const { lack } = store.tasks.timetableOf(file)
          throw lack ? new Refusal(lack) : error
        })
      const postponed = outlook.kind === 'postponed' ? { due, until: outlook.at } : undefined
      store.tasks.update(file, (timetable) => withAnswer(timetable, postponed))
    } catch (error) {
      store.tasks.update(file, (timetable) => withRefusal(timetable, due, explainFailure(error)))
      onLapse?.()
    }
    pageLapses(records, file)
  }

  function reread(file: string, now: number): void {
    const { version, changedAt } = versionOf(file)
    if (versions.get(file) !== version) lookAt(store, file, Math.min(now, Math.max(lastRound, changedAt)))
    versions.set(file, version)
  }

  function attend(file: string, now: number): void {
    const claim: { due?: number } = {}
    store.tasks.update(file, (timetable) => {
      const settled = withLapses(timetable, now)
      const taken = withStartTaken(settled, now)
      claim.due = taken?.due
      return taken?.timetable ?? settled
    })
    if (!claim.due) return pageLapses(records, file)
    const started = start(file, claim.due, now)
      .catch(reportFailure)
      .finally(() => starting.delete(started))
    starting.add(started)
  }

  function makeRound(): void {
    const now = clock.now()
    cancel = clock.after(MINUTE - (now % MINUTE), makeRound)
    try {
      const lapsed = store.tasks.countLapsed()
      // All of them first, since one may turn out to be another that has moved.
      for (const file of savedFiles(store)) reread(file, now)
      for (const file of savedFiles(store)) attend(file, now)
      if (store.tasks.countLapsed() !== lapsed) onLapse?.()
      lastRound = now
    } catch (error) {
      reportFailure(error)
    }
  }

  makeRound()
  const stopForeseeing = foreseeRefusals(store, explain)
  return async () => {
    cancel()
    leave()
    await Promise.all([...starting, stopForeseeing()])
  }
}
