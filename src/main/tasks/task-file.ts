import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import type { Problem } from '../../shared/api/tasks.ts'
import { isRecord } from '../../shared/task/schema-parts.ts'
import {
  SCRIPT_PREFIX,
  type Task,
  type TaskDraft,
  isScripted,
  scriptFileOf,
  taskSchema,
} from '../../shared/task/task.ts'
import { causeOf, expandHome, holds, isMissing, typedPath } from '../workspace/files.ts'
import { passesThrough } from '../workspace/real-paths.ts'
import { check } from '../config/problems.ts'
import { guestProblems } from '../guests/kinds.ts'
import { ruleProblems } from './rule-problems.ts'
import { scheduleProblems } from './schedule.ts'
import { openYamlFile } from '../config/yaml-file.ts'

export const TASK_FILE = /\.(ya?ml|json)$/i
/** In Nightdesk's home. */
export const TASKS_FOLDER = 'tasks'

type Kind = 'folder' | 'file'

/** `folder` takes the place of the one that it names. Its rules may name `ownTools`. */
export function loadTask(file: string, folder?: string, ownTools?: string[]): Task {
  const opened = openYamlFile(file)
  const checked = checkDraft(
    folder && isRecord(opened.data) ? { ...opened.data, folder } : opened.data,
    file,
    ownTools,
  )
  if ('problems' in checked) throw opened.refusal(checked.problems)
  return checked.task
}

export function namesFolder(file: string, folder: string): boolean {
  const { data: written = '' } = taskSchema.shape.folder.safeParse(readTaskDraft(file).folder)
  return findPath(path.dirname(file), written, 'folder').path === folder
}

/** The task as written, right or wrong, so that a form can show it and mend it. */
export function readTaskDraft(file: string): TaskDraft {
  const opened = openYamlFile(file)
  const draft = z.custom<TaskDraft>(isRecord).safeParse(opened.data)
  if (draft.success) return draft.data
  throw opened.refusal([{ key: '', message: 'must be "key: value" lines, with at least folder and prompt' }])
}

/** `file` need not exist: it gives the task its default name, and paths their starting point. */
export function checkDraft(
  draft: unknown,
  file: string,
  ownTools?: string[],
): { task: Task } | { problems: Problem[] } {
  const checked = check(taskSchema, draft)
  if ('problems' in checked) return checked
  const task = { ...checked.value, name: checked.value.name ?? path.parse(file).name }
  const problems = [
    ...ruleProblems(task, ownTools),
    ...guestProblems(task),
    ...scheduleProblems(task.schedule),
  ]
  const find = pathFinder(file, problems)
  task.folder = find('folder', task.folder, 'folder')
  if (isScripted(task)) task.model = SCRIPT_PREFIX + find('model', scriptFileOf(task).trim())
  for (const key of ['network', 'done_when'] as const) {
    for (const [index, entry] of task[key].entries())
      entry.schema &&= find(`${key}.${index}.schema`, entry.schema)
  }
  const read = task.commands.read.map((written, index) => {
    const key = `commands.read.${index}`
    const found = find(key, written, 'folder')
    const spelled = path.resolve(path.dirname(file), expandHome(written))
    if (!holds(task.folder, found) && passesThrough(task.folder, spelled))
      problems.push({
        key,
        message: `follows a link in the folder, which a run could change; name ${found} itself`,
      })
    return found
  })
  return problems.length > 0 ? { problems } : { task: { ...task, commands: { ...task.commands, read } } }
}

/** A draft with no file yet is read as if it were in the tasks folder. */
export const fileOfDraft = (home: string, typed?: string): string =>
  typed ? typedPath(typed) : path.join(home, TASKS_FOLDER, 'task.yaml')

/** Nothing while what is written names no folder. */
export function folderNamedIn(file: string, written: string): string | undefined {
  const found = findPath(path.dirname(file), written, 'folder')
  return written.trim() && !found.problem ? found.path : undefined
}

/** For the paths that `file` names. One that cannot be used is added to `problems`, under its key. */
export function pathFinder(file: string, problems: Problem[]) {
  return (key: string, written: string, kind: Kind = 'file'): string => {
    const found = findPath(path.dirname(file), written, kind)
    if (found.problem) problems.push({ key, message: found.problem })
    return found.path
  }
}

function findPath(base: string, written: string, kind: Kind): { path: string; problem?: string } {
  const resolve = (spelling: string) => path.resolve(base, expandHome(spelling))
  // As typed; then as written on Windows, as dragged into a terminal, and with accents stored the other way.
  const found = [written, written.trim().replaceAll('\\', '/'), written.trim().replace(/\\(.)/g, '$1')]
    .flatMap((spelling) => [spelling, spelling.normalize('NFC'), spelling.normalize('NFD')])
    .map(resolve)
    .find(existsSync)
  const absolute = found ?? resolve(written)
  try {
    const real = realpathSync.native(absolute)
    const stats = statSync(real)
    accessSync(real, constants.R_OK)
    if (kind === 'folder' ? stats.isDirectory() : stats.isFile()) return { path: real }
    return { path: real, problem: `must name a ${kind}, and ${absolute} is not one` }
  } catch (error) {
    if (!isMissing(error)) return { path: absolute, problem: `names ${absolute}: ${causeOf(error)}` }
    const isForeign = path.sep === '/' && /^([A-Za-z]:[\\/]|\\\\)/.test(written)
    const problem = isForeign
      ? `names ${written}, which is a Windows path; give the ${kind}'s path on this computer`
      : `names ${absolute}, which does not exist; create the ${kind} or correct the path, which is relative to ${base}`
    return { path: absolute, problem }
  }
}
