// A run's changes as one commit on a new branch. They come from its snapshots, never from the folder.
import type { MadeBranch } from '../../shared/api/runs.ts'
import { netChanges, netOf } from '../../shared/log/files.ts'
import type { RunState } from '../../shared/log/state.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { someOf } from '../../shared/views/account.ts'
import { IgnoreRules, outerRulesOf } from '../snapshots/ignore-rules.ts'
import { firstTree } from '../snapshots/manifest.ts'
import { applyChanges } from '../snapshots/scanner.ts'
import type { Blobs } from '../store/blobs.ts'
import { TreeBuilder, isAttributes, isStorable } from './tree-builder.ts'
import { differences } from './checked-tree.ts'
import { accountOf, messageOf } from './message.ts'
import {
  AS_NOBODY,
  type Listing,
  NOBODY,
  commitTree,
  createBranch,
  hasIdentity,
  listingOf,
  openRepository,
  requireNewBranch,
  requireOwnSettings,
} from './repository.ts'
import { movedIn, select, withoutSetup } from './selection.ts'

const MOST_NAMED = 20

interface BranchRequest {
  branch: string
  folder: string
  /** An empty folder, which the caller removes. */
  scratch: string
}

const changedBetween = (a: Listing, b: Listing): string[] =>
  [...new Set([...a.keys(), ...b.keys()])]
    .filter((path) => a.get(path)?.id !== b.get(path)?.id || a.get(path)?.mode !== b.get(path)?.mode)
    .toSorted()

const inseparable = (run: string, what: string): Refusal =>
  new Refusal(
    `No branch was made: ${what}. Commit that yourself first, or undo the run's part in it.`,
    `For that: nightdesk undo ${run} --file PATH`,
  )

export async function makeBranch(
  blobs: Blobs,
  state: RunState,
  { branch, folder, scratch }: BranchRequest,
): Promise<MadeBranch> {
  const { run } = state.start
  const repository = await openRepository(folder)
  const written = netChanges(state.changes).filter(({ path, before }) => path !== '.git' || !before)
  await requireOwnSettings(repository, new Set(written.map(({ path }) => path)))
  await requireNewBranch(repository, branch)
  const { records, bySetup, shared } = withoutSetup(
    state.changes.filter(({ by, path }) => by !== 'person' && !state.trespasses.has(path)),
  )
  if (netOf(records).length === 0)
    throw new Refusal('There is nothing to commit: the run changed nothing, or it has all been undone.')

  const outer = await outerRulesOf(repository.git, folder)
  const { prefix } = outer
  const atStart = firstTree(blobs, state)
  const folderAfter = (changes: RunState['changes']) => {
    const tree = applyChanges(new Map(atStart), changes)
    return { tree, rules: new IgnoreRules(blobs, tree, outer) }
  }
  const head = await listingOf(repository, repository.headTree)
  const [first, last] = [folderAfter([]), folderAfter(state.changes)]
  const { rounds, leftOut } = select(records, { head, first, last })

  const builder = await TreeBuilder.open(repository, prefix, blobs, scratch)
  let tree = repository.headTree
  for (const round of rounds) {
    const merged = await builder.merge(tree, round)
    const names = someOf(merged.conflicts, MOST_NAMED)
    const others = bySetup.some(({ path }) => merged.conflicts.includes(prefix + path))
      ? "work, set-up's included,"
      : 'work'
    if (names)
      throw inseparable(
        run,
        `in ${names}, the run's changes cannot be separated from ${others} that is not in HEAD, or that HEAD has gained since`,
      )
    tree = merged.tree
  }
  if (tree === repository.headTree)
    throw new Refusal(
      'There is nothing to commit: what the run changed is in HEAD already, or git would not keep it.',
    )
  const committed = await listingOf(repository, tree)
  const files = changedBetween(head, committed)
  const moved = movedIn(records, new Set(files), head)
  if (moved) throw inseparable(run, `the run moved ${moved.from}, which is not in HEAD, to ${moved.to}`)

  const checked = folderAfter(state.changes.filter(({ step }) => step <= state.steps.length))
  // A rule that the run added does not excuse a missing file, except in a new cache folder.
  const byproducts = new Set([
    ...records.flatMap(({ path, ignored }) => (ignored ? path : [])),
    ...bySetup.flatMap(({ path, before }) => (before ? [] : path)),
  ])
  const isIgnored = (path: string): boolean => byproducts.has(path) || first.rules.rootOf(path) !== undefined
  const unchecked =
    state.ending?.reason === 'verified'
      ? await differences(checked.tree, committed, { builder, blobs, prefix, isIgnored })
      : []
  const ofSetup = bySetup.flatMap(({ path, before, after }) =>
    [before, after].some(isStorable) && (head.has(path) || !last.rules.rootOf(path)) ? path : [],
  )
  const account = accountOf(state, {
    unchecked,
    leftOut,
    ofSetup,
    shared: shared.filter((path) => committed.has(path)),
    prefix,
  })
  const isKnown = await hasIdentity(repository)
  const author = repository.git.with({ env: isKnown ? {} : AS_NOBODY })
  const commit = await commitTree(author, tree, repository.head, messageOf(state, account))
  await createBranch(repository, branch, commit)

  const notes = [
    ...account,
    files.some(isAttributes) && "Files were stored by HEAD's .gitattributes, not by the run's.",
    !isKnown && `Git has no user.name and user.email here, so the author is ${NOBODY.name}.`,
  ].filter((note) => note !== false)
  const place = { repository: repository.top, parent: repository.head }
  return { run, branch, commit, ...place, files, left_out: leftOut, unchecked, notes }
}
