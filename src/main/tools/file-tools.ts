import type { Tool } from '../engine/tool.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { deleteFile } from './delete-file.ts'
import { editFile } from './edit-file.ts'
import { listFiles } from './list-files.ts'
import { moveFile } from './move-file.ts'
import { readFile } from './read-file.ts'
import { searchFiles } from './search-files.ts'
import { writeFile } from './write-file.ts'

export function fileTools(workspace: Workspace): Tool[] {
  return [listFiles, readFile, searchFiles, writeFile, editFile, moveFile, deleteFile].map((tool) =>
    tool(workspace),
  )
}
