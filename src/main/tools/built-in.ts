// Every built-in tool, in the order in which a model is offered them.
import { askOperator } from './ask-operator.ts'
import { copyFile } from './copy-file.ts'
import type { ToolRecord } from './define-tool.ts'
import { deleteFile } from './delete-file.ts'
import { editFile } from './edit-file.ts'
import { editSheet } from './edit-sheet.ts'
import { httpRequest } from './http-request.ts'
import { listFiles } from './list-files.ts'
import { moveFile } from './move-file.ts'
import { readFile } from './read-file.ts'
import { readOutput } from './read-output.ts'
import { recordItem } from './record-item.ts'
import { remember } from './remember.ts'
import { reportBlocked } from './report-blocked.ts'
import { reportUnknown } from './report-unknown.ts'
import { runChecks } from './run-checks.ts'
import { runCommand } from './run-command.ts'
import { searchFiles } from './search-files.ts'
import { stopCommand } from './stop-command.ts'
import { wait } from './wait.ts'
import { writeFile } from './write-file.ts'
import type { Task } from '../../shared/task/task.ts'

export const BUILT_IN_TOOLS: readonly ToolRecord[] = [
  listFiles,
  readFile,
  searchFiles,
  writeFile,
  editFile,
  editSheet,
  copyFile,
  moveFile,
  deleteFile,
  recordItem,
  readOutput,
  wait,
  remember,
  askOperator,
  reportUnknown,
  reportBlocked,
  runChecks,
  runCommand,
  stopCommand,
  httpRequest,
]

export const toolsOfferedTo = (task: Task): ToolRecord[] =>
  BUILT_IN_TOOLS.filter((tool) => tool.isOffered?.(task) ?? true)
