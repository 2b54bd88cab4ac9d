// Which of a run's changes belong in its commit.
import {
  type ChangeRecord,
  type Entry,
  type FileChange,
  UNKEPT_WORDS,
  ancestorsOf,
  changesSinceSetup,
  isLeftOutFolder,
  isSame,
  netOf,
} from '../../shared/log/files.ts'
import { isBytecodeFolder } from '../../shared/log/ignored.ts'
import { Refusal } from '../../shared/text/errors.ts'
import type { IgnoreRules } from '../snapshots/ignore-rules.ts'
import type { Tree } from '../snapshots/scanner.ts'
import { isStorable } from './tree-builder.ts'
import type { Listing } from './repository.ts'

export const SUBMODULE_MODE = '160000'

export interface Surroundings {
  head: Listing
  /** The folder as the run found it, and as it left it. */
  first: { tree: Tree; rules: IgnoreRules }
  last: { tree: Tree; rules: IgnoreRules }
}

/**
 * Parts the agent's work from what `commands.setup` did. A file that set-up made and the agent went on with, such
 * as a lock file, cannot be parted, and is `shared`.
 */
export function withoutSetup(all: readonly ChangeRecord[]): {
  records: ChangeRecord[]
  bySetup: FileChange[]
  shared: string[]
} {
  const pathsOf = (changes: FileChange[]) => new Set(changes.map(({ path }) => path))
  const ofSetup = netOf(all.filter(({ isBySetup }) => isBySetup))
  const [lasting, since] = [pathsOf(netOf(all)), pathsOf(changesSinceSetup(all))]
  const isWorkedOn = ({ path }: FileChange): boolean => lasting.has(path) && since.has(path)
  const untouched = pathsOf(ofSetup.filter((change) => !isWorkedOn(change)))
  const shared = pathsOf(ofSetup.filter((change) => isWorkedOn(change) && !change.before))
  return {
    records: all.filter(({ path, isBySetup }) => (isBySetup ? shared.has(path) : !untouched.has(path))),
    bySetup: ofSetup.filter(({ path }) => lasting.has(path) && !shared.has(path)),
    shared: [...shared],
  }
}

/**
 * The run's changes, cut wherever someone else has edited a file that the run then went back to. Within a round,
 * the difference between a file's first and last state is the run's alone.
 */
function roundsOf(records: readonly ChangeRecord[]): FileChange[][] {
  const rounds: ChangeRecord[][] = [[]]
  const left = new Map<string, Entry | null>()
  const isEdited = ({ path, before }: FileChange) => left.has(path) && !isSame(left.get(path) ?? null, before)
  for (const record of records) {
    const round = rounds.at(-1) ?? []
    if (isEdited(record)) {
      // Both ends of a rename stay together.
      const stepStart = round.findLastIndex(({ step, path }) => step !== record.step || path === record.path)
      const next = round.splice(stepStart + 1)
      rounds.push(next)
      left.clear()
      for (const { path, after } of next) left.set(path, after)
    }
    rounds.at(-1)?.push(record)
    left.set(record.path, record.after)
  }
  return rounds.map(netOf).filter((round) => round.length > 0)
}

/** `leftOut` names what git ignores, and dependency folders. Throws if something else cannot be committed. */
export function select(
  records: readonly ChangeRecord[],
  { head, first, last }: Surroundings,
): { rounds: FileChange[][]; leftOut: string[] } {
  const leftOut = new Set<string>()
  const lasting = new Set(netOf(records).map(({ path }) => path))
  const isRepository = (folder: string): boolean =>
    head.get(folder)?.mode === SUBMODULE_MODE || [first, last].some(({ tree }) => tree.has(`${folder}/.git`))

  function belongs({ path, before, after }: FileChange): boolean {
    const sides = [before, after]
    const unkept = sides.find((entry) => entry?.kind === 'unkept' && entry.why !== 'special')
    if ((!unkept && !sides.some(isStorable)) || isBytecodeFolder(path, unkept)) return false
    const name = isLeftOutFolder(unkept) ? `${path}/` : path
    // Taking a rule out of `.gitignore` does not make a person's ignored file the run's.
    const ignored = head.has(path)
      ? undefined
      : (last.rules.rootOf(name) ?? (first.tree.has(path) ? first.rules.rootOf(name) : undefined))
    if (ignored || isLeftOutFolder(unkept)) {
      if (lasting.has(path)) leftOut.add(ignored ?? name)
      return false
    }
    const inner = ancestorsOf(path).find(isRepository)
    if (inner) throw new Refusal(`The run changed ${path}, but ${inner} is a git repository of its own.`)
    if (unkept?.kind === 'unkept')
      throw new Refusal(`The run changed ${path}, ${UNKEPT_WORDS[unkept.why]}, of which no copy is kept.`)
    return true
  }

  const rounds = roundsOf(records).map((round) => round.filter(belongs))
  return { rounds: rounds.filter((round) => round.length > 0), leftOut: [...leftOut].toSorted() }
}

/** A person's file that HEAD does not have, and whose content the run has moved to one of `paths`. */
export function movedIn(
  records: readonly ChangeRecord[],
  paths: ReadonlySet<string>,
  head: Listing,
): { from: string; to: string } | undefined {
  const theirs = new Map(
    netOf(records).flatMap(({ path, before, after }) =>
      before?.kind === 'file' && before.size > 0 && !after && !head.has(path) ? [[before.hash, path]] : [],
    ),
  )
  for (const { path, after } of records) {
    const from = after?.kind === 'file' && paths.has(path) && theirs.get(after.hash)
    if (from) return { from, to: path }
  }
  return undefined
}
