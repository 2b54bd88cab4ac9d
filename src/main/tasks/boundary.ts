// Works out, from the task and the disk, which paths in the folder are off limits.
import { existsSync, realpathSync } from 'node:fs'
import { inFolder } from '../../shared/task/mcp-servers.ts'
import { Refusal, orProblem } from '../../shared/text/errors.ts'
import { type Task, isScripted, scriptFileOf } from '../../shared/task/task.ts'
import { scriptsRunBy } from '../checks/invocations.ts'
import { WORK_FOLDER } from '../config/home.ts'
import { expandVariables } from '../config/variables.ts'
import { parseCommand } from '../guards/command-rules.ts'
import { covering, escapeGlob } from '../guards/glob.ts'
import { Permissions } from '../guards/permissions.ts'
import { expandHome, relativeTo } from '../workspace/files.ts'
import { resolveGlob, spellingsOf } from '../workspace/resolve-glob.ts'
import { BUILT_IN_TOOLS } from '../tools/built-in.ts'
import { plantingIn, protectionOf } from './protected-paths.ts'
import path from 'node:path'

/** Words that may name a program or script. One that is missing counts too, or the agent could supply it. */
function scriptsIn(words: string[], base: string): string[] {
  return words
    .filter((word) => /^[^-\s][^\s]*$/.test(word) || word.includes('/'))
    .map((word) => ({ word, file: path.resolve(base, expandHome(word)) }))
    .filter(({ word, file }) =>
      existsSync(file)
        ? !existsSync(path.join(file, path.sep))
        : /^\.\/|\.(\w?sh|py|rb|pl|[cm]?[jt]s)$/.test(word),
    )
    .map(({ file }) => file)
}

const filledIn = (text: string): string => orProblem(() => expandVariables(text)).value ?? text

/** The files that decide what the agent may do, or that run outside the sandbox. */
export function governingFiles(task: Task, taskFile: string): string[] {
  const hookWords = [...task.hooks.before_tool, ...task.hooks.on_stop].flatMap((hook) =>
    parseCommand(hook).parts.flatMap(({ words }) => words),
  )
  const serverScripts = Object.values(task.mcpServers).flatMap((server) => {
    const { sandbox, command, args, cwd = '.' } = inFolder(server, task.folder)
    if (sandbox || !command) return []
    return scriptsIn([command, ...args].map(filledIn), path.resolve(task.folder, expandHome(filledIn(cwd))))
  })
  return [
    taskFile,
    ...(isScripted(task) ? [scriptFileOf(task)] : []),
    ...[...task.network, ...task.done_when].flatMap(({ schema }) => schema ?? []),
    ...scriptsIn(hookWords, path.dirname(taskFile)),
    ...serverScripts,
  ]
}

const globsIn = (root: string, files: string[]): string[] =>
  files.flatMap((file) => spellingsOf(root, file)).map(escapeGlob)

/** Worked out once, at the start: a script that the agent writes later is its own. */
export const checkScriptsOf = ({ done_when: checks, folder }: Task): string[] =>
  globsIn(folder, scriptsRunBy(checks, folder))

export function permissionsFor(
  task: Task,
  taskFile: string,
  home: string,
  checkScripts: string[] = [],
  existingTests?: string[],
): Permissions {
  const root = task.folder
  const inHome = relativeTo(realpathSync.native(home), root)
  if (inHome !== undefined && !inHome.startsWith(`${WORK_FOLDER}/`)) {
    throw new Refusal(
      `${root} is part of Nightdesk's own data, which no run may work on. Choose another folder.`,
    )
  }
  const governing = globsIn(root, governingFiles(task, taskFile))
  return new Permissions({
    tools: BUILT_IN_TOOLS,
    permissions: task.permissions,
    polling: task.polling,
    ...protectionOf(task, { governing, checkScripts, existingTests }),
    objectionToPlanting: plantingIn(task),
    isPrivate: covering(globsIn(root, [home])),
    resolveGlob: (glob) => resolveGlob(root, glob),
  })
}
