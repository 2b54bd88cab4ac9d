// The console's API, declared once and carried over Electron IPC or loopback HTTP. Inputs come from a
// page, so they are parsed. Outputs come from our own main process, so they only have types.
import { z } from 'zod'
import { method } from './method.ts'
import { DRILLS_API } from '../views/drills.ts'
import { EVALS_API } from './evals.ts'
import type { RunEvent } from '../log/events.ts'
import type { WrittenValue } from '../views/evidence.ts'
import { type Restoration, fileChangeSchema } from '../log/files.ts'
import type { TaskNote } from '../views/notes.ts'
import type { KeychainState, ListedModel, ProviderView } from '../task/providers.ts'
import type { MorningReport } from '../views/report.ts'
import type { SavedTask } from '../views/saved-tasks.ts'
import { type Found, MAX_MATCHES } from '../views/search.ts'
import type { Settings } from '../task/settings.ts'
import { SHARING_API } from './review.ts'
import type { Approval, DeskCard } from '../views/summary.ts'
import type { Price, TaskDraft } from '../task/task.ts'

export interface Desk {
  /** Newest first. A dismissed halt no longer asks for attention. */
  runs: DeskCard[]
  /** Oldest first. */
  approvals: Approval[]
  /** Real spending over the last 24 hours; scripted runs count for nothing. */
  spentToday: number
  /** The ceiling on `spentToday`. */
  dailyUsd: number | null
  undelivered: UndeliveredPage[]
  /** How many saved tasks have missed or refused starts that nobody has cleared. */
  lapsedTasks: number
}

/** A page whose webhook has failed at least once. */
export interface UndeliveredPage {
  id: number
  run: string
  text: string
  at: number
  tries: number
  error: string
  /** Null once it has been given up. */
  nextTryAt: number | null
}

/** Text that is still arriving. It is never part of the log. */
export interface Draft {
  loop: string
  thinking: string
  text: string
  /** The end of what a running call has printed. */
  output: string
}

export interface Example {
  name: string
  title: string
  description: string
}

export interface Problem {
  /** The key's path, such as `limits.usd`; empty for the file as a whole. */
  key: string
  message: string
}

/** What a task may do, in sentences, for reading before the start. */
export interface Briefing {
  reach: string[]
  asks: string[]
  cost: string
  warnings: string[]
}

export interface HealthCheck {
  name: string
  status: 'ok' | 'warning' | 'failed'
  /** What was found and, unless all is well, the cure. */
  detail: string
}

export interface SettingsView {
  home: string
  /** Without `providers`, which may hold keys. */
  settings: Omit<Settings, 'providers'>
  /** Set when settings.yaml cannot be read; `settings` then holds the defaults. */
  problem: string | null
  /** The address in force, and whether ANTHROPIC_BASE_URL set it. */
  endpoint: { url: string; fromEnvironment: boolean }
  /** Where the key comes from. The key itself never leaves the main process. */
  key: 'environment' | 'keychain' | null
  /** `models` are Anthropic's and OpenAI's. Those in `supplement` are not in the list yet, and are ours. */
  listedPrices: {
    source: string
    date: string
    models: Record<string, Price>
    supplement: { date: string; models: string[] }
  }
}

export interface FolderListing {
  path: string
  parent: string | null
  entries: { name: string; path: string; kind: 'folder' | 'task' }[]
}

/** The two sides of one change. Pictures are `data:` addresses. */
export type Comparison =
  | { kind: 'text'; diff: string }
  | { kind: 'pictures'; before: string | null; after: string | null }
  /** A binary file, a link, a folder, a mode, or something too large to show. */
  | { kind: 'other'; text: string }

export interface Storage {
  logBytes: number
  snapshotBytes: number
  /** Staged copies and the examples' folders. */
  workBytes: number
  /** What deleting each run would free, about. */
  runs: Record<string, number>
}

export const MAX_NOTE_LENGTH = 10_000
export const EVENTS_PER_BATCH = 5000

const run = z.string()
const note = z.string().max(MAX_NOTE_LENGTH)
const path = z.string().min(1)
const provider = z.string().trim().min(1).max(200)
/** Checked against its own schema by the handler, which reports problems by key. */
const draft = z.record(z.string(), z.unknown())

export const API = {
  /**
   * With the `revision` of an earlier answer as `since`, `runs` leaves out the ended runs that have not changed.
   * `order` then says which runs there are.
   */
  desk: method({ since: z.int().min(0).optional() }).returns<Desk & { revision: number; order: string[] }>(),
  /** A page of a run's log after `after` (0 for the start), in outline but for its end, with what is streaming now. */
  events: method({ run, after: z.int().min(0) }).returns<{
    events: RunEvent[]
    more: boolean
    drafts: Draft[]
  }>(),
  /** Events that `events` gave in outline. */
  wholeEvents: method({ run, seqs: z.array(z.int().min(1)).max(EVENTS_PER_BATCH) }).returns<RunEvent[]>(),
  /** The whole text of the result in a `call.finished` event, which `events` leaves out if it was trimmed. */
  output: method({ run, seq: z.int().min(1) }).returns<string | null>(),
  decide: method({
    id: z.string(),
    choice: z.enum(['approve', 'allow_like', 'deny']),
    why: note.optional(),
  }).returns(),
  stop: method({ run }).returns(),
  dismiss: method({ run }).returns(),
  steer: method({ run, text: note }).returns(),
  /** Limits are new totals, as numbers or as they would be typed in a task file. */
  resume: method({ run, limits: draft, note: note.optional() }).returns(),

  /** Fails with the cause if it is not delivered. */
  testPage: method({ webhook: z.string().max(4096) }).returns(),
  retryPage: method({ id: z.int() }).returns(),
  dropPage: method({ id: z.int() }).returns(),

  /** The numbers and dates that a step wrote, each with where it was read. */
  evidence: method({ run, step: z.int().min(1) }).returns<WrittenValue[]>(),
  /** `flag` is from `flagKey`. */
  markFlag: method({ run, flag: z.string().max(100), seen: z.boolean() }).returns(),
  /** `runs` narrows it to those runs. */
  search: method({
    text: z.string(),
    limit: z.int().min(1).max(MAX_MATCHES),
    perRun: z.int().min(1).optional(),
    runs: z.array(run).optional(),
  }).returns<Found>(),
  /** `since` is a duration or a date. */
  report: method({ since: z.string().max(100) }).returns<MorningReport>(),
  ...SHARING_API,
  ...EVALS_API,
  ...DRILLS_API,

  compare: method({ change: fileChangeSchema }).returns<Comparison>(),
  /** A picture that the model was shown, as a `data:` address. */
  picture: method({ hash: z.string() }).returns<string>(),
  /**
   * Puts the folder back as it was after `toStep` (0 by default), or takes back only the change made in
   * `onlyStep`; `file` narrows either to one file. Without the preview's `binding` it only previews.
   */
  undo: method({
    run,
    toStep: z.int().min(0).optional(),
    onlyStep: z.int().min(1).optional(),
    file: z.string().optional(),
    binding: z.string().optional(),
  }).returns<Restoration>(),
  /** Without the preview's `binding` it only previews. */
  apply: method({ run, binding: z.string().optional() }).returns<Restoration>(),
  fork: method({
    run,
    atStep: z.int().min(0),
    folder: path,
    note: note.optional(),
  }).returns<{ run: string }>(),

  storage: method({}).returns<Storage>(),
  /** Deletes its log, its snapshots and its copies. The task's folder is not touched. */
  deleteRun: method({ run }).returns(),
  collect: method({}).returns<{ freedBytes: number }>(),

  examples: method({}).returns<Example[]>(),
  startExample: method({ name: z.string() }).returns<{ run: string }>(),

  /** Sub-folders and task files; the home folder by default. */
  browse: method({ path: path.optional() }).returns<FolderListing>(),
  readTask: method({ path }).returns<{ path: string; draft: TaskDraft }>(),
  /** Without `path`, the draft is taken as a new task in Nightdesk's own tasks folder. */
  checkTask: method({ path: path.optional(), draft }).returns<{
    problems: Problem[]
    briefing: Briefing | null
  }>(),
  /** Keeps the comments and layout of an existing file. */
  saveTask: method({ path: path.optional(), draft }).returns<{ path: string }>(),
  startTask: method({ path, tryFirst: z.int().min(1).optional() }).returns<{ run: string }>(),

  tasks: method({}).returns<SavedTask[]>(),
  addTask: method({ path }).returns(),
  /** Its file, notes and runs are kept. */
  forgetTask: method({ path }).returns(),
  /** Clears its halt, and its missed and refused starts. */
  clearTask: method({ path }).returns(),
  /** `task` is a task's name. */
  notes: method({ task: z.string() }).returns<TaskNote[]>(),
  addNote: method({ task: z.string().min(1), text: note }).returns(),
  editNote: method({ id: z.int(), text: note }).returns(),
  deleteNote: method({ id: z.int() }).returns(),

  settings: method({}).returns<SettingsView>(),
  /** A draft without `providers` leaves them as they are. */
  saveSettings: method({ draft }).returns(),
  /** Built-in ones first. Without `withKeys` the keychain is not asked, and its keys do not show. */
  providers: method({ withKeys: z.boolean().optional() }).returns<{
    providers: ProviderView[]
    keychain: KeychainState | null
  }>(),
  /** Adds or replaces its entry in the settings. A key that is written out there stays while the address does. */
  saveProvider: method({ name: provider, draft }).returns(),
  /** A built-in one goes back to how it came. */
  removeProvider: method({ name: provider }).returns(),
  /** Asks the provider. Fails with the cause if it cannot be reached. */
  models: method({ provider }).returns<ListedModel[]>(),
  /** Makes one real tool call, which is paid for. */
  testModel: method({ provider, model: z.string().trim().min(1).max(200) }).returns<HealthCheck>(),
  /** `provider` is `anthropic` by default. */
  saveKey: method({ key: z.string().trim().min(1).max(4096), provider: provider.optional() }).returns(),
  forgetKey: method({ provider: provider.optional() }).returns(),
  /** The checks of `doctor` that touch neither the keychain nor the network. */
  readiness: method({}).returns<HealthCheck[]>(),
  /** Spends nothing, and contacts no provider. */
  doctor: method({}).returns<HealthCheck[]>(),
}

export type Method = keyof typeof API
export type Input<M extends Method> = z.output<(typeof API)[M]['input']>
export type Output<M extends Method> = z.output<(typeof API)[M]['output']>
export type Handlers = { [M in Method]: (input: Input<M>) => Output<M> | Promise<Output<M>> }
