import { basename } from 'node:path'
import type { Handlers, Input } from '../../shared/api/api.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { MAX_OPENED_LOG_BYTES, MAX_SENT_LOG_BYTES, type SHARING_API } from '../../shared/api/review.ts'
import type { Host } from '../runs/host.ts'
import { readLogFile } from './saved-log.ts'
import { typedPath } from '../tasks/editing.ts'
import { exportRun } from './export/export.ts'
import { type OpenedLog, openLog } from './open-log.ts'

export const MAX_HELD_LOGS = 4
const EVENTS_PER_BATCH = 5000

function contentOf({ path, name = 'The file', base64 }: Input<'openLog'>): [name: string, bytes: Buffer] {
  if (path) return [basename(typedPath(path)), readLogFile(typedPath(path), MAX_OPENED_LOG_BYTES)]
  if (base64 === undefined) throw new Refusal('Give the path of a saved log, or its content.')
  if (Buffer.byteLength(base64, 'base64') > MAX_SENT_LOG_BYTES)
    throw new Refusal(`${name} is over ${formatBytes(MAX_SENT_LOG_BYTES)}. Open it by its path instead.`)
  return [name, Buffer.from(base64, 'base64')]
}

export function sharingHandlers(host: Host): Pick<Handlers, keyof typeof SHARING_API> {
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
    exportRun: ({ run, format }) => exportRun(host, host.store.runs.find(run), format),
    openLog(input) {
      const log = openLog(...contentOf(input))
      hold(log)
      return log.about
    },
    savedLog: ({ run }) => find(run).about,
    savedEvents({ run, after }) {
      const { events } = find(run)
      const page = events
        .slice(after, after + EVENTS_PER_BATCH)
        .map((event) => (event.type === 'call.finished' && event.whole ? { ...event, whole: '' } : event))
      return { events: page, more: after + page.length < events.length, drafts: [] }
    },
    savedOutput({ run, seq }) {
      const event = find(run).events[seq - 1]
      return event?.type === 'call.finished' ? (event.whole ?? event.text) : null
    },
  }
}
