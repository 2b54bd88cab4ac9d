import { basename } from 'node:path'
import type { Handlers } from '../../shared/api/method.ts'
import type { Input } from '../../shared/api/api.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'
import {
  MAX_OPENED_LOG_BYTES,
  MAX_SENT_LOG_BYTES,
  EVENTS_PER_BATCH,
  REVIEW_API,
} from '../../shared/api/review.ts'
import { readLogFile } from './saved-log.ts'
import { typedPath } from '../workspace/files.ts'
import { exportRun } from './export/export.ts'
import { type OpenedLog, openLog } from './open-log.ts'
import type { Records } from '../store/reader.ts'
import { tracedRuns } from './traced-runs.ts'
import { asSeen, eventsAfter, wholeEvents, wholeTextOf } from './log-reading.ts'
import { compare, pictureAddress } from './compare.ts'
import { scansIn } from './scan.ts'
import { search } from './search/search.ts'
import { verifyStored } from './verify.ts'

export const MAX_HELD_LOGS = 4

function contentOf({ path, name = 'The file', base64 }: Input<'openLog'>): [name: string, bytes: Buffer] {
  if (path) return [basename(typedPath(path)), readLogFile(typedPath(path), MAX_OPENED_LOG_BYTES)]
  if (base64 === undefined) throw new Refusal('Give the path of a saved log, or its content.')
  if (Buffer.byteLength(base64, 'base64') > MAX_SENT_LOG_BYTES)
    throw new Refusal(`${name} is over ${formatBytes(MAX_SENT_LOG_BYTES)}. Open it by its path instead.`)
  return [name, Buffer.from(base64, 'base64')]
}

export function handlersFor(records: Records): Handlers<typeof REVIEW_API> {
  const { store } = records
  const { runs } = store
  const valuesWrittenIn = tracedRuns(store)
  const scanOf = scansIn(store)
  /** Newest first. */
  let held: OpenedLog[] = []

  function hold(log: OpenedLog): void {
    let bytes = 0
    held = [log, ...held.filter(({ about }) => about.run !== log.about.run)]
      .slice(0, MAX_HELD_LOGS)
      .filter((other) => (bytes += other.bytes) <= MAX_OPENED_LOG_BYTES)
  }

  function find(run: string): OpenedLog {
    const log = held.find(({ about }) => about.run === run)
    if (!log) throw new Refusal('That saved log is no longer open. Open its file again.')
    return log
  }

  return {
    events: ({ run, after }) => eventsAfter(store, runs.find(run), after),
    wholeEvents: ({ run, seqs }) => wholeEvents(store, runs.find(run), seqs),
    output: ({ run, seq }) => wholeTextOf(store.log.eventAt(runs.find(run), seq)) ?? null,
    evidence: ({ run, step }) => valuesWrittenIn(runs.find(run), step),
    scan: (request) => scanOf({ ...request, run: runs.find(request.run) }),
    markFlag: ({ run, flag, seen }) => runs.markFlag(runs.find(run), flag, seen),
    search: (request) => search(store, request),
    report: async ({ since }) => (await import('./report.ts')).morningReport(records, since),
    compare: ({ change }) => compare(store, change),
    picture: ({ hash }) => pictureAddress(store, hash),
    verify: ({ run, head }) => verifyStored(store, runs.find(run), head),

    exportRun: ({ run, format }) => exportRun(records, runs.find(run), format),
    openLog(input) {
      const log = openLog(store, ...contentOf(input))
      hold(log)
      return log.about
    },
    savedLog: ({ run }) => find(run).about,
    savedEvents({ run, after }) {
      const { events } = find(run)
      const batch = events.slice(after, after + EVENTS_PER_BATCH).map(asSeen)
      return { events: batch, more: after + batch.length < events.length, drafts: [] }
    },
    savedOutput: ({ run, seq }) => wholeTextOf(find(run).events[seq - 1]) ?? null,
  }
}
