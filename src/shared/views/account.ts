// What a run has done and what is left, in words, from its record alone.
import type { Ending } from '../log/endings.ts'
import { type ReviewedChange, countsOf, filesToList } from '../log/ignored.ts'
import { clip, formatCount, formatList, plural } from '../text/format.ts'
import { takenAway } from '../log/kept.ts'
import type { Item, Ledger } from '../log/ledger.ts'
import { type RunState, isUnsettled, isVerifiedNoLonger, openCalls, unappliedChanges } from '../log/state.ts'
import { hasChecks } from '../task/task.ts'

const MAX_NAMED = 3

/** The first few names, and how many more there are. */
export function someOf(names: readonly string[], most = MAX_NAMED): string {
  const named = names.slice(0, most).map((name) => clip(name, 200))
  return formatList(names.length > most ? [...named, `${formatCount(names.length - most)} more`] : named)
}

/** They count as unknown, since a person decides about them, and not against `max_unknown`. */
export const duplicatesIn = (items: readonly Item[]): number =>
  items.filter(({ status, duplicateOf }) => status === 'unknown' && duplicateOf).length

export function itemsInWords({ items, counts: { total, done, unknown } }: Ledger): string {
  const duplicates = duplicatesIn(items)
  const parts = [
    `${formatCount(done)} of ${plural(total, 'item')} done`,
    unknown > duplicates && `${formatCount(unknown - duplicates)} reported unknown`,
    duplicates > 0 && `${plural(duplicates, 'duplicate')} not entered`,
  ]
  return parts.filter(Boolean).join(', ')
}

function sentence(parts: (string | false | undefined | null)[], otherwise: string): string {
  const text = parts.filter(Boolean).join('; ') || otherwise
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`
}

export function whatWasDone(state: RunState, changes: ReviewedChange[]): string {
  const { ledger, checks, staging, unapplied, ending } = state
  const isUnsure = ending && isUnsettled(state)
  const { files, ignored } = filesToList(changes)
  const passed = checks?.results.filter(({ ok }) => ok).length ?? 0
  return sentence(
    [
      ledger &&
        (ledger.counts.total > 0
          ? `${formatCount(ledger.counts.done)} of ${plural(ledger.counts.total, 'item')} done`
          : 'no new items'),
      files.length > 0
        ? `${countsOf(files)}${staging || unapplied ? ' in the staged copy' : ''}`
        : !isUnsure && !ignored && 'no files changed',
      ignored,
      isUnsure && 'what it changed at the end is not known yet',
      passed > 0 && `${plural(passed, 'check')} passed`,
    ],
    '',
  )
}

/** An ending's sentence counts the items, and a person may have changed them since. */
export function endingAsItStands(state: RunState, { reason, detail }: Ending): string {
  const { ledger } = state
  if (ledger && isVerifiedNoLonger(state))
    return `Checked by Nightdesk, and then undone: ${itemsInWords(ledger)}.`
  const corrected = ledger?.items.filter((item) => item.corrected).length ?? 0
  if (!ledger || corrected === 0) return detail
  const news = `a person has corrected ${plural(corrected, 'item')}: ${itemsInWords(ledger)}.`
  return reason === 'verified' ? `Checked by Nightdesk, and then ${news}` : `${detail} Since then ${news}`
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
  const { reported = [], duplicates = [] } = Object.groupBy(
    unknown.map(({ item }) => item),
    (name) => (ledger?.byName.get(name)?.duplicateOf ? 'duplicates' : 'reported'),
  )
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
      reported.length > 0 && `${formatCount(reported.length)} reported unknown (${someOf(reported)})`,
      duplicates.length > 0 &&
        `${plural(duplicates.length, 'duplicate')} not entered (${someOf(duplicates)})`,
      failing.length > 0 && `${plural(failing.length, 'check')} failing (${someOf(failing)})`,
      ending && unrun > 0 && `${plural(unrun, 'call')} not yet run`,
      ...leftInFolder(state),
      state.needs && `the model needs: ${clip(state.needs, 300).replace(/\.$/, '')}`,
    ],
    otherwise,
  )
}
