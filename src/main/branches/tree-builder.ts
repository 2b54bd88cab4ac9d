// Turns snapshots into git's trees, in an index and work trees of its own. Git itself adds the files, so line
// ends, modes and filters come out as they would from `git add`.
import { chmod, mkdir, mkdtemp, symlink } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Entry, FileChange } from '../../shared/log/files.ts'
import { nameOf } from '../../shared/task/checks.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { fromGit, toGit } from '../snapshots/git-names.ts'
import { bytesOf, onDisk, parentOf } from '../snapshots/names.ts'
import type { Blobs } from '../store/blobs.ts'
import { type Git, gitFailure } from '../workspace/git.ts'
import { AS_NOBODY, type Listing, type Repository, commitTree, listingFrom } from './repository.ts'

const SETTINGS = [
  'core.sparseCheckout=false',
  'index.sparse=false',
  'core.safecrlf=false',
  'merge.renames=true',
  'merge.directoryRenames=false',
  'merge.renormalize=false',
  'merge.default=text',
]

/** A path in the run's folder, and what is to be there. */
export type Placement = [path: string, entry: Entry | null]

export const isStorable = (entry: Entry | null | undefined): boolean =>
  entry?.kind === 'file' || entry?.kind === 'link'
export const isAttributes = (path: string): boolean => nameOf(path).toLowerCase() === '.gitattributes'

const REFUSING = `echo "Its program is in the run's folder, where the agent could have changed it." >&2; false`

async function programSettings({ git, folder }: Repository): Promise<string[]> {
  const pattern = String.raw`^(filter\..*\.(clean|process)|merge\..*\.driver)$`
  const found = (await git.ask('config', '-z', '--get-regexp', pattern)) ?? ''
  const spellings = [folder, folder.replace(homedir(), '~'), folder.replace(homedir(), '$HOME')]
  return [...found.matchAll(/([^\n\0]+)\n([^\0]*)\0/g)].flatMap(([, key = '', command = '']) => [
    // Or git would store a file as it is when the filter that strips its secrets fails.
    key.replace(/\w+$/, 'required=true'),
    ...(spellings.some((each) => command.includes(`${each}/`)) ? [`${key}=${REFUSING}`] : []),
  ])
}

export class TreeBuilder {
  readonly #git: Git
  readonly #repository: Repository
  readonly #prefix: string
  readonly #blobs: Blobs
  readonly #scratch: string

  /** `scratch` is an empty folder, which the caller removes. */
  static async open(
    repository: Repository,
    prefix: string,
    blobs: Blobs,
    scratch: string,
  ): Promise<TreeBuilder> {
    const empty = await mkdtemp(join(scratch, 'empty-'))
    const git = repository.git.with({
      cwd: empty,
      env: { GIT_DIR: repository.gitDir, GIT_WORK_TREE: empty, GIT_INDEX_FILE: join(scratch, 'index') },
      config: [...SETTINGS, ...(await programSettings(repository))],
    })
    return new TreeBuilder(git, repository, prefix, blobs, scratch)
  }

  private constructor(git: Git, repository: Repository, prefix: string, blobs: Blobs, scratch: string) {
    this.#git = git
    this.#repository = repository
    this.#prefix = prefix
    this.#blobs = blobs
    this.#scratch = scratch
  }

  /** Makes `changes` to `tree` by a three-way merge. `conflicts` are paths from the top of the repository. */
  async merge(tree: string, changes: FileChange[]): Promise<{ tree: string; conflicts: string[] }> {
    const side = async (which: 'before' | 'after'): Promise<string> => {
      await this.#fillIndex(changes.map((change) => [change.path, change[which]]))
      return this.#git.line('write-tree')
    }
    const git = this.#git.with({ env: AS_NOBODY })
    const base = await commitTree(git, await side('before'), null, 'base')
    const ours = await commitTree(git, tree, base, 'ours')
    const theirs = await commitTree(git, await side('after'), base, 'theirs')
    const options = ['--write-tree', '--name-only', '--no-messages', '-z']
    const { code, stdout, stderr } = await git.attempt('merge-tree', ...options, ours, theirs)
    const [merged, ...named] = fromGit(stdout)
    const conflicts = named.filter(Boolean).map((path) => path.replace(/~[0-9a-f]{40,}$/, ''))
    if (!merged || (code !== 0 && conflicts.length === 0)) throw gitFailure('merge-tree', stderr)
    return { tree: merged, conflicts: [...new Set(conflicts)] }
  }

  /** What git would make of these files, by their paths from the top. It stores none of them. */
  async identify(files: Placement[]): Promise<Listing> {
    await this.#fillIndex(files, '--info-only')
    return listingFrom(await this.#git.bytes('ls-files', '--stage', '-z'))
  }

  /** Leaves the index as HEAD with these placements. */
  async #fillIndex(placements: Placement[], ...options: string[]): Promise<void> {
    await this.#git.line('read-tree', this.#repository.headTree)
    const all = placements.map(([path, entry]): Placement => [this.#prefix + path, entry])
    const gitFor = (some: Placement[]) => this.#git.with({ input: toGit(some.map(([path]) => path)) })
    const attributes = fromGit(await gitFor(all).bytes('check-attr', '--cached', '-z', '--stdin', 'filter'))
    // A filter is a program outside the sandbox. It works where none of the agent's scripts are, and
    // `.gitattributes` goes in last, so that HEAD and not the agent says which files it gets.
    const turns = Map.groupBy(all, ([path, entry], index) => {
      if (isAttributes(path)) return 'attributes'
      if (!isStorable(entry)) return 'gone'
      return attributes[3 * index + 2] === 'unspecified' ? 'plain' : 'filtered'
    })
    for (const turn of ['gone', 'filtered', 'plain', 'attributes'] as const) {
      const some = turns.get(turn)
      if (!some) continue
      const root = await this.#writeOut(some)
      const { code, stderr } = await gitFor(some)
        .with({ cwd: root, env: { GIT_WORK_TREE: root } })
        .attempt('update-index', '--add', '--remove', '--replace', ...options, '-z', '--stdin')
      // Git only mentions a name that it will not store, such as `.GIT`.
      if (code !== 0 || /^Ignoring path/m.test(stderr)) throw gitFailure('update-index', stderr)
    }
  }

  async #writeOut(placements: Placement[]): Promise<string> {
    const root = await mkdtemp(join(this.#scratch, 'tree-'))
    const files = placements.filter(([, entry]) => isStorable(entry))
    for (const folder of new Set(files.map(([path]) => parentOf(path))))
      await mkdir(onDisk(root, folder), { recursive: true })
    for (const [path, entry] of files) {
      const file = onDisk(root, path)
      if (entry?.kind === 'link') await symlink(bytesOf(entry.target), file)
      if (entry?.kind !== 'file') continue
      await this.#blobs.copyTo(entry.hash, file).catch((error: unknown) => {
        throw error instanceof Refusal
          ? new Refusal(`${path} cannot be read, because ${error.message}.`)
          : error
      })
      await chmod(file, 0o600 | (entry.mode & 0o100))
    }
    return root
  }
}
