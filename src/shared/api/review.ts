// The part of the console's API that exports a run and opens a saved log.
import { z } from 'zod'
import { method } from './method.ts'
import type { RunEvent } from '../log/events.ts'
import type { DeskCard } from '../views/summary.ts'

export const EXPORT_FORMATS = ['html', 'csv', 'log'] as const
export type ExportFormat = (typeof EXPORT_FORMATS)[number]

/** The most that the console opens. `verify` takes larger logs. */
export const MAX_OPENED_LOG_BYTES = 100_000_000
/** The most that a page may send as content. */
export const MAX_SENT_LOG_BYTES = 30_000_000

export const SAVED_PREFIX = 'saved-'
export const isSavedLog = (run: string): boolean => run.startsWith(SAVED_PREFIX)

export interface ExportedFile {
  name: string
  mediaType: string
  /** To be saved as UTF-8, exactly. A CSV's begins with its BOM. */
  text: string
}

export type Verdict =
  | { ok: true; events: number; head: string }
  /** `events` counts those before the break. */
  | { ok: false; events: number; problem: string; first_bad_event: number | null }

/** Someone's log, held in memory for reading. It has no pictures or file contents, only their hashes. */
export interface SavedLog {
  /** Begins with `saved-`. */
  run: string
  /** The file's name. */
  name: string
  chain: Verdict
  /** How many events can be replayed. They may go on past a break in the chain. */
  shown: number
  /** Sentences for the reader, such as why the rest is not shown. */
  warnings: string[]
  /** Its `run` is the `saved-` id. It is not on the Desk. */
  card: DeskCard
}

const run = z.string()

export const SHARING_API = {
  /** Of a stored run. `csv` is refused if the task has no items. */
  exportRun: method({ run, format: z.enum(EXPORT_FORMATS) }).returns<ExportedFile>(),
  /** Takes `path`, or a dropped file's `name` and its bytes as `base64`. */
  openLog: method({
    path: z.string().min(1).optional(),
    name: z.string().max(1000).optional(),
    base64: z.string().optional(),
  }).returns<SavedLog>(),
  /** What `openLog` returned. Only the few logs opened last are held, and only until the console closes. */
  savedLog: method({ run }).returns<SavedLog>(),
  /** As `events` and `output`, for a `saved-` id. */
  savedEvents: method({ run, after: z.int().min(0) }).returns<{
    events: RunEvent[]
    more: boolean
    drafts: never[]
  }>(),
  savedOutput: method({ run, seq: z.int().min(1) }).returns<string | null>(),
}
