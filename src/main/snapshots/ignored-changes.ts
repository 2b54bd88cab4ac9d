// Marks what a command has changed that git ignores. The rules are those at the start, which the agent cannot add to.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { type FileChange, type Ignored, isFolder } from '../../shared/log/files.ts'
import { nameOf } from '../../shared/task/checks.ts'
import type { Blobs } from '../store/blobs.ts'
import { Git, isInRepository } from '../workspace/git.ts'
import { fromGit } from './git-names.ts'
import type { Tree } from './scanner.ts'

/** `now` is the folder with the changes made. The `spared` paths are never marked. */
export type Marker = (
  changes: FileChange[],
  now: Tree,
  spared: ReadonlySet<string>,
) => (FileChange & { ignored?: Ignored })[]

/** Pytest, Ruff, mypy and Cargo leave this in their folders. */
const CACHE_TAG = 'CACHEDIR.TAG'

/** Undefined for a folder that has nothing to do with git. */
export async function markerFor(blobs: Blobs, first: Tree, folder: string): Promise<Marker | undefined> {
  if (!isInRepository(folder) && ![...first.keys()].some((path) => nameOf(path) === '.gitignore'))
    return undefined
  const { IgnoreRules, NO_OUTER_RULES, outerRulesOf } = await import('./ignore-rules.ts')
  const git = new Git(folder)
  // The agent has had its turn by now, so git is believed only where it cannot have been prompted.
  const isOwnRepository = first.has('.git') || !existsSync(join(folder, '.git'))
  const askGit = async () => {
    const tracked = new Set(fromGit(await git.bytes('ls-files', '-z', '--recurse-submodules')))
    const hasOpenSettings = (await git.settingsInFolder()).length > 0
    const outer = await outerRulesOf(git, folder)
    return { tracked, outer: hasOpenSettings ? { ...NO_OUTER_RULES, prefix: outer.prefix } : outer }
  }
  const { tracked, outer = NO_OUTER_RULES } =
    (isOwnRepository && (await askGit().catch(() => undefined))) || {}
  const atStart = new IgnoreRules(blobs, first, outer)
  // With no git to ask, any file that was there may be a tracked one.
  const isTracked = (path: string): boolean => (tracked ?? first).has(path)

  return (changes, now, spared) => {
    const present = new IgnoreRules(blobs, now, outer)
    function markOf({ path, before, after }: FileChange): Ignored | undefined {
      if (isTracked(path) || spared.has(path)) return undefined
      const name = isFolder(after ?? before) ? `${path}/` : path
      const root = atStart.rootOf(name)
      if (root) return { under: root, ...(first.has(root + CACHE_TAG) && { isCache: true }) }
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
