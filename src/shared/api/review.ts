// Reading the record: logs, evidence, search, the report, exports and saved logs.
import { z } from 'zod'
import { method, run } from './method.ts'
import type { RunEvent } from '../log/events.ts'
import type { ToolTraits } from '../log/tool-traits.ts'
import type { DeskCard, RunCard } from '../views/summary.ts'
import { type Found, MAX_MATCHES } from '../views/search.ts'
import type { MorningReport } from '../views/report.ts'
import type { Scan } from '../views/scans.ts'
import type { WrittenValue } from '../views/evidence.ts'
import { fileChangeSchema } from '../log/files.ts'
import type { Grid } from '../text/grid.ts'

export const EXPORT_FORMATS = ['html', 'csv', 'log'] as const
export type ExportFormat = (typeof EXPORT_FORMATS)[number]

/** The most that the console opens. `verify` takes larger logs. */
export const MAX_OPENED_LOG_BYTES = 100_000_000
/** The most that a page may send as content. */
export const MAX_SENT_LOG_BYTES = 30_000_000

export const SAVED_PREFIX = 'saved-'
export const isSavedLog = (id: string): boolean => id.startsWith(SAVED_PREFIX)

export interface ExportedFile {
  name: string
  mediaType: string
  /** To be saved as UTF-8, exactly. A CSV's begins with its BOM. */
  text: string
}

export type ChainCheck =
  | { ok: true; events: number; head: string }
  /** `events` counts those before the break. */
  | { ok: false; events: number; problem: string; first_bad_event: number | null }

/** A chain's check, and what can be said of whether the log is whole. Doubts of that leave `ok` as it is. */
export type LogCheck = ChainCheck & {
  /** Its chain holds, and it shows the run as ended. */
  ended: boolean
  /** Signs that it is not whole, as sentences. */
  warnings: string[]
  /** How far the check goes. */
  known: string | null
}

/** Someone's log, held in memory for reading. It has no pictures or file contents, only their hashes. */
export interface SavedLog {
  /** Begins with `saved-`. */
  run: string
  /** The file's name. */
  name: string
  chain: LogCheck
  /** How many events can be replayed. They may go on past a break in the chain. */
  shown: number
  /** Sentences for the reader, such as why the rest is not shown. */
  warnings: string[]
  /** Its `run` is the `saved-` id. It is not on the Desk. */
  card: DeskCard
}

/** Text that is still arriving. It is never part of the log. */
export interface Draft {
  loop: string
  thinking: string
  text: string
  /** The end of what a running call has printed. */
  output: string
}

/** The two sides of one change. Pictures are `data:` addresses. */
export type Comparison =
  | { kind: 'text'; diff: string }
  | { kind: 'pictures'; before: string | null; after: string | null }
  /** A binary file, a link, a folder, a mode, or something too large to show. A workbook has its cells too. */
  | { kind: 'other'; text: string; grid?: Grid }

/** The end of a long run, which takes no replay to tell. */
export interface Tail {
  card: RunCard
  /** As the run began. */
  traits: Record<string, ToolTraits>
  /** The last of those that the card was made from. */
  events: RunEvent[]
}

export const EVENTS_PER_BATCH = 2000

const events = method({ run, after: z.int().min(0) }).returns<{
  events: RunEvent[]
  more: boolean
  drafts: Draft[]
}>()
const output = method({ run, seq: z.int().min(1) }).returns<string | null>()

export const REVIEW_API = {
  /** A batch of a run's log after `after` (0 for the start), in outline but for its end, with what is streaming now. */
  events,
  /** Null for a run that is going, and for one whose whole log is one batch. */
  tail: method({ run }).returns<Tail | null>(),
  /** Events that `events` gave in outline. */
  wholeEvents: method({ run, seqs: z.array(z.int().min(1)).max(EVENTS_PER_BATCH) }).returns<RunEvent[]>(),
  /** The whole text of the result in a `call.finished` event, which `events` leaves out if it was trimmed. */
  output,
  /** The numbers and dates that a step wrote, each with where it was read. */
  evidence: method({ run, step: z.int().min(1) }).returns<WrittenValue[]>(),
  /** An item as the run was given it, by its first or its present name, with where its values stand. */
  scan: method({ run, item: z.string(), page: z.int().min(1).optional() }).returns<Scan>(),
  /** `flag` is from `flagKey`. */
  markFlag: method({ run, flag: z.string().max(100), seen: z.boolean() }).returns(),
  /** `runs` narrows it to those runs. Unless it is to `wait`, it may answer while the index is `behind`. */
  search: method({
    text: z.string(),
    limit: z.int().min(1).max(MAX_MATCHES),
    /** The most matches from any one run. */
    perRun: z.int().min(1).optional(),
    runs: z.array(run).optional(),
    /** False leaves out the trials of evals and drills. */
    trials: z.boolean().optional(),
    wait: z.boolean().optional(),
  }).returns<Found>(),
  /** `since` is a duration or a date. */
  report: method({ since: z.string().max(100) }).returns<MorningReport>(),
  compare: method({ change: fileChangeSchema }).returns<Comparison>(),
  /** A picture that the model was shown, as a `data:` address. */
  picture: method({ hash: z.string() }).returns<string>(),
  /** Checks the hash chain. `head` is a hash that it must contain. */
  verify: method({ run, head: z.string().optional() }).returns<LogCheck>(),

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
  savedEvents: events,
  savedOutput: output,
}
