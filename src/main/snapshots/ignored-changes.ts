// Marks what a command has changed that git ignores. The rules are those at the start, which the agent cannot add to.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type FileChange, isFolder } from '../../shared/log/files.ts'
import type { Ignored } from '../../shared/log/ignored.ts'
import { nameOf } from '../../shared/task/checks.ts'
import type { Blobs } from '../store/blobs.ts'
import { Git } from '../workspace/git.ts'
import { fromGit } from './git-names.ts'
import type { Tree } from './scanner.ts'

/** `now` is the folder with the changes made. */
export type Marker = (changes: FileChange[], now: Tree) => (FileChange & { ignored?: Ignored })[]

const isInRepository = (folder: string): boolean =>
  existsSync(join(folder, '.git')) || (dirname(folder) !== folder && isInRepository(dirname(folder)))

/** Undefined for a folder that has nothing to do with git. */
export async function markerFor(blobs: Blobs, first: Tree, folder: string): Promise<Marker | undefined> {
  if (!isInRepository(folder) && ![...first.keys()].some((path) => nameOf(path) === '.gitignore'))
    return undefined
  const { IgnoreRules, NO_OUTER_RULES, outerRulesOf } = await import('./ignore-rules.ts')
  const git = new Git(folder)
  const [tracked, outer] = await Promise.all([
    git.bytes('ls-files', '-z', '--recurse-submodules').then((names) => new Set(fromGit(names))),
    outerRulesOf(git, folder),
  ]).catch(() => [undefined, NO_OUTER_RULES] as const)
  const atStart = new IgnoreRules(blobs, first, outer)
  // With no git to ask, any file that was there may be a tracked one.
  const isTracked = (path: string): boolean => (tracked ?? first).has(path)

  return (changes, now) => {
    const present = new IgnoreRules(blobs, now, outer)
    function markOf({ path, before, after }: FileChange): Ignored | undefined {
      if (isTracked(path)) return undefined
      const name = isFolder(after ?? before) ? `${path}/` : path
      const root = atStart.rootOf(name)
      if (root) return { under: root }
      const made = present.selfIgnoring(name)
      const isNew = made && !first.has(made.slice(0, -1)) && (name === made || present.rootOf(name))
      return isNew ? { under: made, isByRun: true } : undefined
    }
    return changes.map((change) => {
      const ignored = markOf(change)
      return ignored ? { ...change, ignored } : change
    })
  }
}
