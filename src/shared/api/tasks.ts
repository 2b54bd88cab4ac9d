// Task files, saved tasks and their notes.
import { z } from 'zod'
import { draft, method, note, path } from './method.ts'
import type { SavedTask } from '../views/saved-tasks.ts'
import type { TaskDraft } from '../task/task.ts'
import type { TaskNote } from '../views/notes.ts'

export interface Example {
  name: string
  title: string
  description: string
}

export interface Problem {
  /** The key's path, such as `limits.usd`; empty for the file as a whole. */
  key: string
  message: string
  /** For a key that is not known: the way to it, and to the key that was probably meant. */
  stray?: { path: string[]; meant?: string[] }
}

/** What a task may do, in sentences, for reading before the start. */
export interface Briefing {
  /** With `items.only_new`: how many files are new just now, and how many are skipped. */
  items?: string
  reach: string[]
  asks: string[]
  cost: string
  warnings: string[]
}

export interface FolderListing {
  path: string
  parent: string | null
  entries: { name: string; path: string; kind: 'folder' | 'task' }[]
}

/** What a package manager needs in `commands`. */
export interface Preset {
  name: string
  /** The file in the folder that suggests it. */
  file: string
  setup: string[]
  hosts: string[]
  env: Record<string, string>
  notes: string[]
}

export const TASKS_API = {
  examples: method({}).returns<Example[]>(),
  /** The tools whose rules name files, for the form. `doing` completes "It may …". */
  fileTools: method({}).returns<{ name: string; doing: string }[]>(),
  /** The installed version of the Claude Agent SDK. It is refused, with how to install one, if none can be used. */
  agentSdk: method({}).returns<{ version: string }>(),
  /** Sub-folders and task files; the home folder by default. */
  browse: method({ path: path.optional() }).returns<FolderListing>(),
  readTask: method({ path }).returns<{ path: string; draft: TaskDraft }>(),
  /** Without `path`, the draft is taken as a new task in Nightdesk's own tasks folder. */
  checkTask: method({ path: path.optional(), draft }).returns<{
    problems: Problem[]
    briefing: Briefing | null
  }>(),
  /** For a draft's `folder`, as it is written; none if there is no such folder. */
  presets: method({ path: path.optional(), folder: z.string() }).returns<Preset[]>(),
  /** Keeps an existing file's comments. With `base`, the draft as it was read, a file that has changed is refused. */
  saveTask: method({ path: path.optional(), draft, base: draft.optional() }).returns<{ path: string }>(),

  tasks: method({}).returns<SavedTask[]>(),
  /** A saved task, by its name or its file. */
  findTask: method({ task: z.string() }).returns<{ path: string; name: string }>(),
  addTask: method({ path }).returns<{ path: string }>(),
  /** Its file, notes and runs are kept. */
  forgetTask: method({ path }).returns<{ path: string }>(),
  /** Clears its hold, and its missed and refused starts. */
  clearTask: method({ path }).returns<{ path: string }>(),
  /** With `items.only_new`: has the next run take these files again. With none named, every unknown one. */
  retryItems: method({ path, items: z.array(path) }).returns<{ path: string; items: string[] }>(),
  /** `task` is a task's name. Without it, every task's. `path` tells two saved tasks of one name apart. */
  notes: method({ task: z.string().optional(), path: path.optional() }).returns<TaskNote[]>(),
  addNote: method({ task: z.string().min(1), path: path.optional(), text: note }).returns<TaskNote>(),
  editNote: method({ id: z.int(), text: note }).returns<TaskNote>(),
  deleteNote: method({ id: z.int() }).returns<TaskNote>(),
}
