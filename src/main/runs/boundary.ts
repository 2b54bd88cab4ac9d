// Works out, from the task and the disk, which paths in the folder are off limits.
import { existsSync, realpathSync } from 'node:fs'
import path from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { SCRIPT_PREFIX, type Task, isScripted } from '../../shared/task.ts'
import { WORK_FOLDER } from '../config/home.ts'
import { parseCommand } from '../guards/command-rules.ts'
import { covering, escapeGlob } from '../guards/glob.ts'
import { Permissions } from '../guards/permissions.ts'
import { expandHome } from '../workspace/files.ts'

/** With `/`; nothing if it is outside. */
function relativeTo(root: string, absolute: string): string | undefined {
  const names = path.relative(root, absolute).split(path.sep)
  return names[0] === '..' || path.isAbsolute(names.join(path.sep)) ? undefined : names.join('/')
}

/** A path as written and as its links lead, for those of the two that are inside the folder. */
function spellingsOf(root: string, absolute: string): string[] {
  const real = (file: string): string =>
    existsSync(file) || file === path.dirname(file)
      ? realpathSync.native(file)
      : path.join(real(path.dirname(file)), path.basename(file))
  const link = path.join(real(path.dirname(absolute)), path.basename(absolute))
  return [...new Set([absolute, link, real(absolute)])].flatMap((file) => relativeTo(root, file) ?? [])
}

/** Resolves the part of a glob before its first wildcard, which may be absolute, start with `./` or pass through a link. */
export function resolveGlob(root: string, glob: string): string[] {
  const names = expandHome(glob.replace(/(?<=[\w. -])\\(?=[\w*.])/g, '/')).split('/')
  const wild = names.findIndex((name) => /[*?[{\\]/.test(name))
  const fixed = wild < 0 ? names : names.slice(0, wild)
  const rest = wild >= 0 ? names.slice(wild) : glob.endsWith('/') ? ['**'] : []
  const resolved = spellingsOf(root, path.resolve(root, fixed.join('/'))).map(
    (start) => [...(start ? [escapeGlob(start)] : []), ...rest].join('/') || '**',
  )
  // A name with brackets in it may be meant as it stands.
  return wild >= 0 && existsSync(path.join(root, glob)) ? [...resolved, escapeGlob(glob)] : resolved
}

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

/** The files that decide what the agent may do, or that run outside the sandbox. */
function governingFiles(task: Task, taskFile: string): string[] {
  const hookWords = [...task.hooks.before_tool, ...task.hooks.on_stop].flatMap((hook) =>
    parseCommand(hook).parts.flatMap(({ words }) => words),
  )
  const serverWords = Object.values(task.mcpServers).flatMap(({ sandbox, command, args }) =>
    !sandbox && command ? [command, ...args] : [],
  )
  return [
    taskFile,
    ...(isScripted(task) ? [task.model.slice(SCRIPT_PREFIX.length)] : []),
    ...task.network.flatMap(({ schema }) => schema ?? []),
    ...scriptsIn(hookWords, path.dirname(taskFile)),
    ...scriptsIn(serverWords, task.folder),
  ]
}

export function permissionsFor(task: Task, taskFile: string, home: string): Permissions {
  const root = task.folder
  const inHome = relativeTo(realpathSync.native(home), root)
  if (inHome !== undefined && !inHome.startsWith(`${WORK_FOLDER}/`)) {
    throw new Refusal(
      `${root} is part of Nightdesk's own data, which no run may work on. Choose another folder.`,
    )
  }
  const globsOf = (files: string[]): string[] =>
    files.flatMap((file) => spellingsOf(root, file)).map(escapeGlob)
  return new Permissions({
    permissions: task.permissions,
    isProtected: covering([
      '**/.git',
      ...globsOf(governingFiles(task, taskFile)),
      ...task.protect.flatMap((glob) => resolveGlob(root, glob)),
    ]),
    isPrivate: covering(globsOf([home])),
    resolveGlob: (glob) => resolveGlob(root, glob),
  })
}
