// What New run shows of a folder and of a task before anything is saved.
import { z } from 'zod'
import { draft, method, path } from './method.ts'

export interface FolderFacts {
  /** The commonest first. `below` counts those in subfolders. */
  kinds: { extension: string; here: number; below: number }[]
  /** Files in the folder itself that could take rows. */
  tables: string[]
  /** The checks that its project seems to have. */
  commands: string[]
  /** Why the counts are too low, if the folder is too large to look through. */
  partial?: string
}

/** What a task would do if it started now, in sentences. Each list may be empty. */
export interface Preview {
  files: string[]
  /** A name, with made-up values, for one of the files. */
  sample?: { from: string; to: string }
  table?: { name: string; headings: string[]; isNew: boolean }
  starts?: { zone: string; times: string[] }
  checked: string[]
  unchecked: string[]
  ceiling?: string
  /** What would refuse the start, or make it pointless. */
  obstacles: string[]
}

export const PREVIEW_API = {
  /** For a draft's `folder`, as it is written; null if there is no such folder. */
  folderFacts: method({ path: path.optional(), folder: z.string() }).returns<FolderFacts | null>(),
  /** Null while the draft is not a valid task. */
  previewTask: method({ path: path.optional(), draft }).returns<Preview | null>(),
  /** The draft as YAML, without the comments that its file may have. */
  taskText: method({ draft }).returns<string>(),
}
