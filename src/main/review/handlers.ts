import type { Handlers } from '../../shared/api/method.ts'
import type { REVIEW_API } from '../../shared/api/review.ts'
import { exportRun } from './export/export.ts'
import { openedLogs } from './opened-logs.ts'
import type { Records } from '../store/reader.ts'
import { tracedRuns } from './traced-runs.ts'
import { eventsAfter, tailOf, wholeEvents, wholeTextOf } from './log-reading.ts'
import { compare, pictureAddress } from './compare.ts'
import { scansIn } from './scan.ts'
import { search } from './search/search.ts'
import { verifyStored } from './verify.ts'

export function handlersFor(records: Records): Handlers<typeof REVIEW_API> {
  const { store } = records
  const { runs } = store
  const valuesWrittenIn = tracedRuns(store)
  const scanOf = scansIn(store)

  return {
    events: ({ run, after }) => eventsAfter(store, runs.find(run), after),
    tail: ({ run }) => tailOf(store, runs.find(run)),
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
    ...openedLogs(store),
  }
}
