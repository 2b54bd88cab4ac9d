// Which task files are saved, and what each says just now.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import { type Task, type TaskDraft, notifySchema } from '../../shared/task/task.ts'
import { WORK_FOLDER } from '../config/home.ts'
import { followMove, identityOf, keptUnder, noteIdentity } from './identity.ts'
import type { NoteOwner } from '../store/notes.ts'
import { scheduleProblems } from './schedule.ts'
import { TASK_FILE, TASKS_FOLDER, loadTask, readTaskDraft } from './task-file.ts'
import type { Store } from '../store/store.ts'
import { expandHome, holds } from '../workspace/files.ts'
import { withSchedule } from './timetable.ts'
import type { Records } from '../store/reader.ts'
import path from 'node:path'

export interface Saved {
  path: string
  name: string
  /** It has a `name` key, and does not go by its file's. */
  isNamed: boolean
  webhook?: string
  task?: Task
  problem?: string
  /** Undefined if the file is too broken to tell. The schedule last seen then stands, and its starts are refused. */
  schedule?: string | null
}

/** One spelling for a file. A link to the file itself is kept, since the task's paths start from where it is. */
export function savedPath(file: string): string {
  const { dir, base } = path.parse(path.resolve(file))
  return path.join(existsSync(dir) ? realpathSync.native(dir) : dir, base)
}

export function savedFiles({ tasks, home }: Store): string[] {
  const folder = savedPath(path.join(home, TASKS_FOLDER))
  const rows = tasks.list()
  const known = new Set(rows.map(({ file }) => file))
  const found = (statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [])
    .filter((name) => TASK_FILE.test(name) && !name.startsWith('.'))
    .map((name) => savedPath(path.join(folder, name)))
    .filter((file) => !known.has(file) && mayBeTask(file))
  return [...rows.filter(({ forgotten }) => !forgotten).map(({ file }) => file), ...found]
}

function draftIn(file: string): TaskDraft | undefined {
  try {
    return readTaskDraft(file)
  } catch {
    return undefined
  }
}

/** Schemas and scripted replies may lie beside the tasks. */
function mayBeTask(file: string): boolean {
  const draft = draftIn(file)
  return draft ? 'prompt' in draft || 'folder' in draft : !/\.(script|schema)\.\w+$/i.test(file)
}

const hasOwnName = (file: string, name: string): boolean =>
  name !== path.parse(file).name || draftIn(file)?.name !== undefined

/** What a broken file no longer says is as it was last seen. */
export function readSaved(store: Store, file: string): Saved {
  try {
    const task = loadTask(file)
    const { name, notify, schedule = null } = task
    return { path: file, name, isNamed: hasOwnName(file, name), webhook: notify.webhook, task, schedule }
  } catch (error) {
    const { name: written, schedule, notify } = draftIn(file) ?? {}
    const seen = identityOf(store, file)
    const name = seen?.name ?? (typeof written === 'string' ? written.trim() : path.parse(file).name)
    const cure = existsSync(file) ? '' : ' If it has moved, add it again from its new place.'
    return {
      path: file,
      name,
      isNamed: seen?.isNamed ?? hasOwnName(file, name),
      webhook: notifySchema.safeParse(notify).data?.webhook ?? seen?.webhook,
      problem: messageOf(error) + cure,
      schedule:
        typeof schedule === 'string' && scheduleProblems(schedule).length === 0 ? schedule : undefined,
    }
  }
}

/** Two files that both go by their file's name are two tasks. */
export const sharesName = (one: Saved, other: Saved): boolean =>
  one.name === other.name && (one.isNamed || other.isNamed)

function keepUpWith(store: Store, saved: Saved, since: number): void {
  const { path: file, task, isNamed, schedule } = saved
  if (task) followMove(store, file, task, isNamed)
  if (schedule !== undefined)
    store.tasks.update(file, (timetable) => withSchedule(timetable, schedule, since))
  if (task) noteIdentity(store, file, task, isNamed)
}

/** Reads a saved file, and brings the store up to date with it. A new schedule counts from `since`. */
export function lookAt(store: Store, file: string, since: number): Saved {
  const saved = readSaved(store, file)
  keepUpWith(store, saved, since)
  return saved
}

/** In the order of saving, and without the old place of any that turns out to have moved. */
export function lookAtAll(store: Store, since: number): Saved[] {
  const all = new Map(savedFiles(store).map((file) => [file, lookAt(store, file, since)]))
  return savedFiles(store).flatMap((file) => all.get(file) ?? [])
}

const isScratch = ({ home }: Store, file: string): boolean =>
  holds(path.join(realpathSync.native(home), WORK_FOLDER), file)

/** Call it before a run reads what its task remembers. */
export function followTask({ store }: Records, task: Task, taskFile: string): void {
  const file = savedPath(taskFile)
  if (isScratch(store, file)) return
  const isNamed = hasOwnName(file, task.name)
  followMove(store, file, task, isNamed)
  noteIdentity(store, file, task, isNamed)
}

export function noteOwnerOf(store: Store, taskName: string, taskFile: string): NoteOwner {
  const { name, file } = keptUnder(store, taskName, savedPath(taskFile))
  // A task that was given as an object has only its name.
  return existsSync(file) ? { name, file, isNamed: hasOwnName(file, name) } : { name }
}

/** Returns the path that it is saved under. */
export function addTask({ store, clock }: Records, typed: string, task: Task = loadTask(typed)): string {
  const file = savedPath(typed)
  const { name, schedule = null } = task
  store.tasks.add(file)
  keepUpWith(store, { path: file, name, isNamed: hasOwnName(file, name), task, schedule }, clock.now())
  return file
}

/** A task that is run is saved, unless it is a scratch copy of an example, or only its own program can start it. */
export function noteRun(
  records: Records,
  run: string,
  task: Task,
  taskFile: string,
  needsProgram = false,
): void {
  const file = savedPath(taskFile)
  if (isScratch(records.store, file)) return
  records.store.tasks.addRun(run, task.name, needsProgram ? file : addTask(records, file, task))
}

/** By its file or its name. */
export function findSaved(store: Store, asked: string): string {
  const files = savedFiles(store)
  const file = savedPath(expandHome(asked))
  if (files.includes(file)) return file
  const named = files.filter((other) => readSaved(store, other).name.normalize() === asked.trim().normalize())
  const [only] = named
  if (!only) throw new Refusal(`No saved task is called "${asked}".`, '`nightdesk tasks` lists them.')
  if (named.length > 1) throw new Refusal(`"${asked}" could be ${named.join(' or ')}. Give the file.`)
  return only
}
