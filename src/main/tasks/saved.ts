// Which task files are saved, and what each says just now.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import type { Task, TaskDraft } from '../../shared/task/task.ts'
import { WORK_FOLDER } from '../config/home.ts'
import { scheduleProblems } from './schedule.ts'
import { TASK_FILE, TASKS_FOLDER, loadTask, readTaskDraft } from './task-file.ts'
import type { Store } from '../store/store.ts'
import { expandHome, holds } from '../workspace/files.ts'
import { withSchedule } from './timetable.ts'
import type { Records } from '../store/reader.ts'
import path from 'node:path'

export interface Reading {
  name: string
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

export function readSaved(file: string): Reading {
  try {
    const task = loadTask(file)
    return { name: task.name, task, schedule: task.schedule ?? null }
  } catch (error) {
    const { name, schedule } = draftIn(file) ?? {}
    return {
      name: typeof name === 'string' ? name.trim() : path.parse(file).name,
      problem: messageOf(error),
      schedule:
        typeof schedule === 'string' && scheduleProblems(schedule).length === 0 ? schedule : undefined,
    }
  }
}

export function noteSchedule(
  { tasks }: Store,
  file: string,
  schedule: Reading['schedule'],
  since: number,
): void {
  if (schedule !== undefined) tasks.update(file, (timetable) => withSchedule(timetable, schedule, since))
}

const isScratch = ({ home }: Store, file: string): boolean =>
  holds(path.join(realpathSync.native(home), WORK_FOLDER), file)

/** Returns the path that it is saved under. */
export function addTask({ store, clock }: Records, typed: string, task: Task = loadTask(typed)): string {
  const file = savedPath(typed)
  store.tasks.add(file)
  noteSchedule(store, file, task.schedule ?? null, clock.now())
  return file
}

/** A task that is run is saved, unless it is a scratch copy of an example. */
export function noteRun(records: Records, run: string, task: Task, taskFile: string): void {
  if (isScratch(records.store, savedPath(taskFile))) return
  records.store.tasks.addRun(run, task.name, addTask(records, taskFile, task))
}

/** By its file or its name. */
export function findSaved(store: Store, asked: string): string {
  const files = savedFiles(store)
  const file = savedPath(expandHome(asked))
  if (files.includes(file)) return file
  const named = files.filter((other) => readSaved(other).name.normalize() === asked.trim().normalize())
  const [only] = named
  if (!only) throw new Refusal(`No saved task is called "${asked}". \`nightdesk tasks\` lists them.`)
  if (named.length > 1) throw new Refusal(`"${asked}" could be ${named.join(' or ')}. Give the file.`)
  return only
}
