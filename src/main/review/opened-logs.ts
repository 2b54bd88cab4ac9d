// The saved logs that a console has open. Each is examined in a process that can be killed, and then only handed on.
import { basename } from 'node:path'
import type { Input } from '../../shared/api/api.ts'
import type { Handlers } from '../../shared/api/method.ts'
import {
  EVENTS_PER_BATCH,
  MAX_OPENED_LOG_BYTES,
  MAX_SENT_LOG_BYTES,
  type REVIEW_API,
  type SavedLog,
} from '../../shared/api/review.ts'
import type { RunEvent } from '../../shared/log/events.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { SECOND } from '../../shared/text/units.ts'
import { JobProcess } from '../documents/job-process.ts'
import { ToolFailure } from '../engine/tool.ts'
import { workerBeside } from '../package-paths.ts'
import { fromJson } from '../store/database.ts'
import type { Store } from '../store/store.ts'
import { typedPath } from '../workspace/files.ts'
import { type ExaminedLog, JOBS } from './log-job.ts'
import { asSeen, wholeTextOf } from './log-reading.ts'
import { judgeSaved } from './verify.ts'

export const MAX_HELD_LOGS = 4
/** A batch ends with the event that passes this. */
export const BATCH_CHARACTERS = 1_000_000

/** The time is for what never comes back, such as a `renamed_to` that backtracks. */
const examiner = new JobProcess(workerBeside(import.meta.filename, 'log'), JOBS, {
  timeMs: 30 * SECOND,
  memoryBytes: 1_500_000_000,
})

type OpenedLog = Pick<ExaminedLog, 'events' | 'bytes'> & { about: SavedLog }

function fileOf({ path, name = 'The file', base64 }: Input<'openLog'>) {
  if (path) return { name: basename(typedPath(path)), file: typedPath(path) }
  if (base64 === undefined) throw new Refusal('Give the path of a saved log, or its content.')
  if (Buffer.byteLength(base64, 'base64') > MAX_SENT_LOG_BYTES)
    throw new Refusal(`${name} is over ${formatBytes(MAX_SENT_LOG_BYTES)}. Open it by its path instead.`)
  return { name, file: Buffer.from(base64, 'base64') }
}

async function open(store: Store, input: Input<'openLog'>): Promise<OpenedLog> {
  const { name, file } = fileOf(input)
  const { card, events, problem, survey, bytes } = await examiner
    .run('examine', { name, file })
    .catch((error: unknown) => {
      throw error instanceof ToolFailure ? new Refusal(error.message) : error
    })
  const chain = judgeSaved(survey, store)
  const warnings = [
    ...(problem ? [`Event ${events.length + 1} ${problem}, so the replay stops before it.`] : []),
    ...chain.warnings,
  ]
  const about = { run: card.run, name, chain, shown: events.length, warnings }
  return { about: { ...about, card: { ...card, dismissed: false, seenFlags: [] } }, events, bytes }
}

function batchOf(events: string[], after: number): RunEvent[] {
  const batch: RunEvent[] = []
  let room = BATCH_CHARACTERS
  for (const json of events.slice(after, after + EVENTS_PER_BATCH)) {
    batch.push(asSeen(fromJson<RunEvent>(json)))
    if ((room -= json.length) < 0) break
  }
  return batch
}

export function openedLogs(
  store: Store,
): Handlers<Pick<typeof REVIEW_API, 'openLog' | 'savedLog' | 'savedEvents' | 'savedOutput'>> {
  /** Newest first. */
  let held: OpenedLog[] = []

  function find(run: string): OpenedLog {
    const log = held.find(({ about }) => about.run === run)
    if (!log) throw new Refusal('That saved log is no longer open. Open its file again.')
    return log
  }

  return {
    async openLog(input) {
      const log = await open(store, input)
      let bytes = 0
      held = [log, ...held.filter(({ about }) => about.run !== log.about.run)]
        .slice(0, MAX_HELD_LOGS)
        .filter((other) => (bytes += other.bytes) <= MAX_OPENED_LOG_BYTES)
      return log.about
    },
    savedLog: ({ run }) => find(run).about,
    savedEvents({ run, after }) {
      const { events } = find(run)
      const batch = batchOf(events, after)
      return { events: batch, more: after + batch.length < events.length, drafts: [] }
    },
    savedOutput({ run, seq }) {
      const json = find(run).events[seq - 1]
      return (json && wholeTextOf(fromJson<RunEvent>(json))) ?? null
    },
  }
}
