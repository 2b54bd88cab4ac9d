// Which paths a task keeps from being changed, why, and what it would take to release each.
import { existsSync, lstatSync } from 'node:fs'
import { ancestorsOf } from '../../shared/log/files.ts'
import { nameOf } from '../../shared/task/checks.ts'
import type { Task } from '../../shared/task/task.ts'
import { caseless, clip } from '../../shared/text/format.ts'
import { CACHES, GUARDED_BY_CHECKS, TEST_FILES, TEST_MACHINERY } from '../checks/protection.ts'
import { type PathTest, covering, escapeGlob } from '../guards/glob.ts'
import type { Objection } from '../guards/objection.ts'
import type { Boundary } from '../guards/permissions.ts'
import { parseRule } from '../guards/rule.ts'
import { ifPossible } from '../workspace/real-paths.ts'
import { PROGRAM_FOLDERS } from '../sandbox/programs.ts'
import { bytesOf, childrenOf, onDisk } from '../snapshots/names.ts'
import { resolveGlob } from '../workspace/resolve-glob.ts'
import { DEPENDENCY_FOLDERS } from '../workspace/walk.ts'

/** Of the sandbox's mounts, how many the existing tests and their folders may take. */
const MAX_TEST_MOUNTS = 250

/** With `add_tests`, the tests that the folder has now. Worked out once, at the start: any other is the agent's own. */
export function existingTestsOf({ done_when: checks, folder: root }: Task): string[] | undefined {
  if (!checks.some((check) => check.add_tests)) return undefined
  const isTest = covering(TEST_FILES)
  const tests: string[] = []
  const folders = ['']
  for (let folder = folders.pop(); folder !== undefined; folder = folders.pop()) {
    for (const file of ifPossible(() => childrenOf(root, folder)) ?? []) {
      const isFolder = ifPossible(() => lstatSync(onDisk(root, file)))?.isDirectory()
      if (isFolder && !DEPENDENCY_FOLDERS.has(nameOf(file))) folders.push(file)
      if (!isFolder && isTest(file)) tests.push(file)
    }
  }
  return tests.toSorted()
}

const canMount = (files: string[]): boolean =>
  new Set(files.flatMap((file) => [...ancestorsOf(file), file])).size <= MAX_TEST_MOUNTS &&
  files.every((file) => bytesOf(file) === file)

/** Nothing can be made in a folder that is mounted read-only, so what these hold is protected entry by entry. */
function foldersLeadingTo(globs: string[], root: string): Set<string> {
  const folders = globs
    .flatMap((glob) => resolveGlob(root, glob))
    .flatMap(ancestorsOf)
    .filter((folder) => !folder.split('/').some((name) => DEPENDENCY_FOLDERS.has(name)))
  return new Set(folders.filter((folder) => ifPossible(() => lstatSync(onDisk(root, folder)))?.isDirectory()))
}

/** Where commands are judged by their words, a program of the agent's called `tail` would run as the real one. */
export function plantingIn({ permissions: { allow, ask }, folder }: Task): Boundary['objectionToPlanting'] {
  const isForCommands = (rule: string): boolean => parseRule(rule)?.tool === 'run_command'
  if (allow.includes('run_command') || ![...allow, ...ask].some(isForCommands)) return undefined
  const isOnPath = covering(PROGRAM_FOLDERS.flatMap((each) => [each, ...resolveGlob(folder, each)]))
  // A link could be moved to one of these.
  const holders = new Set(PROGRAM_FOLDERS.flatMap(ancestorsOf))
  return (file) =>
    isOnPath(file) || holders.has(caseless(file))
      ? {
          why: `${clip(file, 200)} is where commands find their programs. Put your own files elsewhere.`,
          remedy: [{ op: 'add', key: 'permissions.allow', value: 'run_command' }],
        }
      : undefined
}

interface Fixed {
  /** Globs of the files that decide what the agent may do. */
  governing: string[]
  checkScripts: string[]
  /** Given, it lets other tests be added. */
  existingTests?: string[]
}

export function protectionOf(
  task: Task,
  { governing, checkScripts, existingTests }: Fixed,
): Pick<Boundary, 'isProtected' | 'isPutBack' | 'isAppendOnly' | 'objectionsTo'> {
  const root = task.folder
  const anyOf = (globs: string[], fixed: string[] = []): PathTest =>
    covering([...fixed, ...globs.flatMap((glob) => resolveGlob(root, glob))])
  const isFixed = covering(['**/.git', ...governing])
  const isKept = anyOf(task.protect, ['**/.git', ...governing])
  const isAppendOnly = anyOf(task.append_only)
  const hasCommand = task.done_when.some(({ command }) => command)
  const isChecked = covering(hasCommand ? [...GUARDED_BY_CHECKS, ...checkScripts] : [])
  const isMachinery = covering(hasCommand ? [...TEST_MACHINERY, ...checkScripts] : [])
  const isReleased = anyOf(task.unprotect, CACHES)
  const opened = foldersLeadingTo(task.unprotect, root)

  const addsTests = existingTests !== undefined
  const existing = new Set(addsTests ? existingTests.map(caseless) : [])
  const isOldTest: PathTest = (file) => existing.has(caseless(file)) && !isReleased(file)
  const areMounted = addsTests && canMount(existingTests)
  const isGuarded: PathTest = (file) =>
    (addsTests ? isMachinery : isChecked)(file) && !isReleased(file) && !opened.has(file)

  const listedIn = (key: 'protect' | 'append_only', file: string, why: string): Objection[] =>
    task[key]
      .filter((glob) => anyOf([glob])(file))
      .map((glob) => ({ why, remedy: [{ op: 'remove', key, value: glob }] }))

  function byCheck(file: string, name: string): Objection[] {
    if (!isGuarded(file) && !isOldTest(file)) return []
    const why = `${name} is protected, because the check relies on it.`
    if (!isOldTest(file) && !isMachinery(file) && !existsSync(onDisk(root, file)))
      return [
        { why: `${why} No test can be added.`, remedy: [{ op: 'add', key: 'add_tests', value: 'true' }] },
      ]
    const advice = addsTests ? 'Change the code, or put new tests in a new file.' : 'Change the code instead.'
    return [{ why: `${why} ${advice}`, remedy: [{ op: 'add', key: 'unprotect', value: escapeGlob(file) }] }]
  }

  return {
    isProtected: (file) => isKept(file) || isGuarded(file) || (areMounted && isOldTest(file)),
    isPutBack: isOldTest,
    isAppendOnly,
    objectionsTo(file, isLoss) {
      const name = clip(file, 200)
      if (isFixed(file))
        return [{ why: `${name} is always protected: it is Git's, or part of the task itself.` }]
      return [
        ...listedIn(
          'protect',
          file,
          `${name} is protected, because the operator said so. It can only be read.`,
        ),
        ...byCheck(file, name),
        ...(isLoss
          ? listedIn(
              'append_only',
              file,
              `${name} is append-only: add to its end, and leave the rest as it is.`,
            )
          : []),
      ]
    },
  }
}
