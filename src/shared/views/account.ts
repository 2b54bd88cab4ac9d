// What a run has done and what is left, in words, from its record alone.
import { type DescribedChange, isFolder } from '../log/files.ts'
import { clip, formatCount, formatList, plural } from '../text/format.ts'
import { takenAway } from '../log/kept.ts'
import { type RunState, isUnsettled, isVerifiedNoLonger, openCalls, unappliedChanges } from '../log/state.ts'
import { hasChecks } from '../task/task.ts'

const MAX_NAMED = 3

/** The first few names, and how many more there are. */
export function someOf(names: readonly string[], most = MAX_NAMED): string {
  const named = names.slice(0, most).map((name) => clip(name, 200))
  return formatList(names.length > most ? [...named, `${formatCount(names.length - most)} more`] : named)
}

function sentence(parts: (string | false | undefined | null)[], otherwise: string): string {
  const text = parts.filter(Boolean).join('; ') || otherwise
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`
}

export function whatWasDone(state: RunState, changes: DescribedChange[]): string {
  const { ledger, checks, staging, unapplied, ending } = state
  const isUnsure = ending && isUnsettled(state)
  const files = changes.filter(({ before, after }) => !isFolder(after ?? before))
  const counts = [...Map.groupBy(files, ({ what }) => what)].map(
    ([what, group]) => `${plural(group.length, 'file')} ${what}`,
  )
  const passed = checks?.results.filter(({ ok }) => ok).length ?? 0
  return sentence(
    [
      ledger &&
        (ledger.counts.total > 0
          ? `${formatCount(ledger.counts.done)} of ${plural(ledger.counts.total, 'item')} done`
          : 'no new items'),
      counts.length > 0
        ? `${formatList(counts)}${staging || unapplied ? ' in the staged copy' : ''}`
        : !isUnsure && 'no files changed',
      isUnsure && 'what it changed at the end is not known yet',
      passed > 0 && `${plural(passed, 'check')} passed`,
    ],
    '',
  )
}

/** An apply or an undo that has left the folder between two states. */
export function partlyDone({ restoring, unapplied, isHalfUndone }: RunState): 'applied' | 'undone' | null {
  if (restoring?.purpose === 'apply' || unapplied) return 'applied'
  return restoring || isHalfUndone ? 'undone' : null
}

function leftInFolder(state: RunState): (string | false)[] {
  const { restoring, unapplied, trespasses } = state
  const pathsOf = (all: { path: string }[]): string => someOf(all.map(({ path }) => path))
  const taken = takenAway(state)
  const staged = unapplied
    ? `${plural(unapplied.changes.length, 'staged change')} not applied (${pathsOf(unapplied.changes)})`
    : unappliedChanges(state).length > 0 && 'the staged changes are not applied'
  return [
    restoring?.purpose === 'apply' ? 'the folder is half applied, and `apply` finishes that' : staged,
    partlyDone(state) === 'undone' && 'the folder is half undone, and `undo` finishes that',
    isVerifiedNoLonger(state) && 'work has been undone since the checks passed',
    trespasses.size > 0 && `protected paths not yet put back (${pathsOf([...trespasses.values()])})`,
    taken.length > 0 &&
      `${plural(taken.length, 'file')} taken from protected paths, and kept (${pathsOf(taken)})`,
  ]
}

export function whatIsLeft(state: RunState, unknown: { item: string }[]): string {
  const { ledger, checks, ending, start } = state
  const left = ledger?.items.filter(({ status }) => status === 'left').map(({ name }) => name) ?? []
  const failing = checks?.results.filter(({ ok }) => !ok).map(({ title }) => title) ?? []
  const unrun = [...state.loops.values()].flatMap(openCalls).filter(({ started }) => !started).length
  const isFinished = ending?.reason === 'verified' || ending?.reason === 'answered'
  const hasPassed = state.isChecked && failing.length === 0
  const unfinished = hasPassed
    ? 'the checks passed, but the run had not finished'
    : 'the checks have yet to pass'
  const otherwise = hasChecks(start.task)
    ? isFinished
      ? 'nothing'
      : unfinished
    : `not known, since the task has no check${isFinished ? '' : ' and the model had not finished'}`
  return sentence(
    [
      left.length > 0 && `${plural(left.length, 'item')} not done (${someOf(left)})`,
      unknown.length > 0 &&
        `${formatCount(unknown.length)} reported unknown (${someOf(unknown.map(({ item }) => item))})`,
      failing.length > 0 && `${plural(failing.length, 'check')} failing (${someOf(failing)})`,
      ending && unrun > 0 && `${plural(unrun, 'call')} not yet run`,
      ...leftInFolder(state),
      state.needs && `the model needs: ${clip(state.needs, 300).replace(/\.$/, '')}`,
    ],
    otherwise,
  )
}
