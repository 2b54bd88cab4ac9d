// Starting runs, talking to them, and taking back what they did.
import { z } from 'zod'
import { draft, method, note, path, run } from './method.ts'
import type { Approval, DeskCard, Summary } from '../views/summary.ts'
import type { Room } from '../views/totals.ts'
import type { Comparison } from './review.ts'
import type { Applying, Entry, Restoration } from '../log/files.ts'
import type { Fold, ReviewedChange } from '../log/ignored.ts'
import type { KeptVersion } from '../log/kept.ts'
import type { TaskChange } from '../task/changes.ts'
import { type Values, valuesSchema } from '../task/fields.ts'
import type { UndeliveredPage } from './paging.ts'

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

/** What a run changed. `compared` is null for a rename or a folder, with `namesOnly`, and for what is folded. */
export interface RunDiff {
  run: string
  changes: (ReviewedChange & { compared: Comparison | null })[]
  /** What stands for the changes that have a `fold`. */
  folds: Fold[]
  /** What snapshots left out, at the start or later. */
  leftOut: { path: string; entry: Entry | null }[]
  isStaged: boolean
  /** The paths of the files that were taken from protected places, and are kept. */
  takenAway: string[]
}

/** A run's changes as a commit. Paths are from the run's folder. */
export interface MadeBranch {
  run: string
  branch: string
  commit: string
  /** Null if the repository had no commit yet. */
  parent: string | null
  /** The top of its work tree. */
  repository: string
  files: string[]
  /** The ignored files and dependency folders that the run changed. */
  left_out: string[]
  /** For a verified run, where the commit differs from what the checks passed on. */
  unchecked: string[]
  /** How the run ended, and what else there is to know of the commit. */
  notes: string[]
}

/** An item after a person has corrected it, accepted it or taken a correction back. */
export interface ReviewedItem {
  run: string
  /** Its first name. */
  item: string
  path: string | null
  values: Values | null
}

/** How a run's task file differs from the task that it has, with secrets masked. */
export interface ReloadPreview {
  file: string
  changes: TaskChange[]
  /** The keys that differ, and cannot change in mid-run. */
  kept: string[]
  /** Those in words, and any danger that is new. */
  warnings: string[]
  binding: string
}

/** Its first or its present name. */
const item = z.string().min(1)

/** It only previews, unless it is given a preview's `binding`, or is told to act `unseen`. */
const confirmation = { binding: z.string().optional(), unseen: z.boolean().optional() }

export const RUNS_API = {
  /**
   * With the `revision` of an earlier answer as `since`, `runs` leaves out the ended runs that have not changed.
   * `order` then says which runs there are.
   */
  desk: method({ since: z.int().min(0).optional() }).returns<Desk & { revision: number; order: string[] }>(),
  /** Newest first, trials included. */
  runs: method({}).returns<Summary[]>(),
  summary: method({ run }).returns<Summary>(),
  /** Records what has been done to an ended run's files since, so that every surface says so. */
  lookAgain: method({ run }).returns(),
  /** Oldest first. */
  approvals: method({}).returns<Approval[]>(),
  decide: method({
    id: z.string(),
    choice: z.enum(['approve', 'allow_like', 'deny']),
    why: note.optional(),
  }).returns<Approval>(),
  /** Answers a request that has a `question`. To decline one, deny it. */
  answer: method({ id: z.string(), text: z.string() }).returns<Approval>(),
  stop: method({ run }).returns(),
  dismiss: method({ run }).returns(),
  steer: method({ run, text: note }).returns<{ run: string }>(),

  startTask: method({ path, tryFirst: z.int().min(1).optional() }).returns<{
    run: string
    warnings: string[]
  }>(),
  startExample: method({ name: z.string() }).returns<{ run: string }>(),
  /** Limits are new totals, as numbers or as they would be typed in a task file. */
  resume: method({
    run,
    limits: draft,
    note: note.optional(),
    /** Takes the task file as it is now. With a `binding`, only if it is still as that preview showed it. */
    reload: z.boolean().optional(),
    /** Without it, a run is refused if the work that it had left has been done since. */
    anyway: z.boolean().optional(),
    binding: z.string().optional(),
  }).returns<{ run: string }>(),
  /** Why a resume would need `anyway`. Without `inFolder`, only what other runs have done is looked at. */
  whyStale: method({ run, inFolder: z.boolean().optional() }).returns<{ why: string | null }>(),
  previewReload: method({ run }).returns<ReloadPreview>(),
  /** What stands in an ended run's way. Each remedy completes "To allow it, …". */
  obstacles: method({ run }).returns<{ remedies: string[]; isFolderMissing: boolean }>(),
  /** What a resume would need. `raises` and `ceiling` are the advice for a run that was halted. */
  resumeRoom: method({ run }).returns<{
    room: Room
    raises: Record<string, string>
    ceiling: string | null
  }>(),
  /** Writes some of those remedies into the task file, and gives the `binding` to resume with. */
  allow: method({ run, remedies: z.array(z.string()).min(1), binding: z.string() }).returns<{
    binding: string
  }>(),
  /** Says where the run's folder has moved to. It moves nothing. */
  relocate: method({ run, folder: path }).returns<{ run: string; folder: string }>(),
  fork: method({
    run,
    atStep: z.int().min(0),
    folder: path,
    note: note.optional(),
  }).returns<{ run: string }>(),

  /** `paths` are files or folders, from the run's folder. With `fold`, ignored by-products are not compared. */
  diff: method({
    run,
    namesOnly: z.boolean().optional(),
    paths: z.array(path).optional(),
    fold: z.boolean().optional(),
  }).returns<RunDiff>(),
  /**
   * Puts the folder back as it was after `toStep` (0 by default), or takes back only the change made in
   * `onlyStep`; `file` narrows either to one file.
   */
  undo: method({
    run,
    toStep: z.int().min(0).optional(),
    onlyStep: z.int().min(1).optional(),
    file: z.string().optional(),
    /** Takes back the undos since the run's last step or correction instead. */
    redo: z.boolean().optional(),
    ...confirmation,
  }).returns<Restoration>(),
  apply: method({ run, ...confirmation }).returns<Applying>(),
  /** Whether there is a git repository to make the run's branch in. */
  hasRepository: method({ run }).returns<boolean>(),
  /** Makes a new git branch of the run's changes. The work tree, the index and `HEAD` stay as they are. */
  commit: method({ run, branch: z.string().max(200) }).returns<MadeBranch>(),
  /**
   * Changes an item's name, row and record. `values` may leave out the fields that stay, unless the item is yet to
   * be recorded. Without fields, the one value is `name`. Values that change nothing accept the item.
   */
  correct: method({ run, item, values: valuesSchema }).returns<ReviewedItem>(),
  /** Takes back the latest correction of the item that still stands. */
  undoCorrection: method({ run, item }).returns<ReviewedItem>(),
  /** An accepted item's flags leave the summary. */
  acceptItem: method({ run, item, isAccepted: z.boolean() }).returns<ReviewedItem>(),
  /** Every version of a file that the run, an undo or the protection of a path has replaced or removed. */
  kept: method({ run }).returns<KeptVersion[]>(),
  /** Writes one of those into the task's folder: at its path if that is free, or else beside it. */
  restoreKept: method({ run, path: z.string(), hash: z.string() }).returns<{ path: string }>(),
  /**
   * Deletes its log, its snapshots and its copies. The task's folder is not touched. Without `force`, it is refused
   * while that would lose staged changes or files taken from protected paths, or the means to finish an apply or an undo.
   */
  deleteRun: method({ run, force: z.boolean().optional() }).returns<{ run: string }>(),
}
