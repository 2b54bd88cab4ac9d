// The repository that a branch is made in. Only objects and one new ref are ever written to it.
import { ancestorsOf } from '../../shared/log/files.ts'
import { nameOf } from '../../shared/task/checks.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { fromGit } from '../snapshots/git-names.ts'
import { Git, gitFailure } from '../workspace/git.ts'
import { DEPENDENCY_FOLDERS } from '../workspace/walk.ts'

/** `merge-tree --write-tree` came with it. */
const OLDEST_GIT = '2.38'
export const NOBODY = { name: 'Nightdesk', email: 'nightdesk@nightdesk.invalid' }

export interface Repository {
  git: Git
  /** The run's. */
  folder: string
  /** The top of the work tree. */
  top: string
  gitDir: string
  /** Null before the first commit. */
  head: string | null
  headTree: string
}

export type Listing = Map<string, { mode: string; id: string }>

export async function openRepository(folder: string): Promise<Repository> {
  const git = new Git(folder)
  const version = (await git.line('version')).replace(/^\D*/, '')
  if (version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) < 0)
    throw new Refusal(`This needs git ${OLDEST_GIT} or later, and the one on the PATH is ${version}.`)
  const { code, stdout, stderr } = await git.attempt('rev-parse', '--show-toplevel')
  if (stderr.includes('not a git repository')) throw new Refusal(`${folder} is not in a git repository.`)
  if (code !== 0) throw gitFailure('rev-parse', stderr)
  const head = (await git.ask('rev-parse', '--verify', '--quiet', 'HEAD')) ?? null
  return {
    git,
    folder,
    top: stdout.toString().replace(/\n$/, ''),
    gitDir: await git.line('rev-parse', '--absolute-git-dir'),
    head,
    headTree: await (head ? git.line('rev-parse', `${head}^{tree}`) : git.line('mktree')),
  }
}

/** What a tree has in the run's folder, by paths from there. */
export async function listingOf({ git }: Repository, tree: string): Promise<Listing> {
  return listingFrom(await git.bytes('ls-tree', '-r', '-z', tree))
}

/** It reads the lines of `ls-tree` and of `ls-files --stage`. */
export function listingFrom(output: Buffer): Listing {
  return new Map(
    fromGit(output).map((line) => {
      const [, mode = '', id = '', path = ''] = /^(\d+) (?:[a-z]+ )?(\w+)(?: \d)?\t(.*)$/s.exec(line) ?? []
      return [path, { mode, id }]
    }),
  )
}

/** Settings name programs, which git would start outside the sandbox. */
export async function requireOwnSettings({ git }: Repository, changed: ReadonlySet<string>): Promise<void> {
  const open = ['.git', ...(await git.settingsInFolder())].find((file) =>
    [...ancestorsOf(file), file].some(
      (path) => changed.has(path) || (path !== file && DEPENDENCY_FOLDERS.has(nameOf(path))),
    ),
  )
  if (open)
    throw new Refusal(`No branch was made: git takes settings from ${open}, which the run may have written.`)
}

export async function requireNewBranch({ git }: Repository, branch: string): Promise<void> {
  const ref = `refs/heads/${branch}`
  if (/^(-|refs\/|HEAD$|@$)|\0/.test(branch) || (await git.ask('check-ref-format', ref)) === undefined)
    throw new Refusal(`Git does not allow a branch to be called "${branch}".`)
  // A branch with no commit yet has no ref, and giving it one would move HEAD.
  const isCurrent = (await git.ask('symbolic-ref', '--quiet', 'HEAD')) === ref
  if (isCurrent || (await git.ask('show-ref', '--verify', ref)) !== undefined)
    throw new Refusal(`There is a branch called ${branch} already. Choose another name.`)
}

export const AS_NOBODY = {
  GIT_AUTHOR_NAME: NOBODY.name,
  GIT_AUTHOR_EMAIL: NOBODY.email,
  GIT_COMMITTER_NAME: NOBODY.name,
  GIT_COMMITTER_EMAIL: NOBODY.email,
}

export async function hasIdentity({ git }: Repository): Promise<boolean> {
  const strict = git.with({ config: ['user.useConfigOnly=true'] })
  return Boolean(
    (await strict.ask('var', 'GIT_AUTHOR_IDENT')) && (await strict.ask('var', 'GIT_COMMITTER_IDENT')),
  )
}

export function commitTree(git: Git, tree: string, parent: string | null, message: string): Promise<string> {
  return git
    .with({ input: message, config: ['i18n.commitEncoding=UTF-8'] })
    .line('commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), tree)
}

/** The empty old value makes git refuse a branch that has appeared meanwhile. */
export async function createBranch({ git }: Repository, branch: string, commit: string): Promise<void> {
  await git.line('update-ref', '--no-deref', '-m', 'nightdesk commit', `refs/heads/${branch}`, commit, '')
}
