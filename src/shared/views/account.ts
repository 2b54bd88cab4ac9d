// What a run has done and what is left, in words, from its record alone.
import { type Ending, isFinish } from '../log/endings.ts'
import { countsOf } from '../log/ignored.ts'
import { capitalised, clip, formatCount, formatList, plural } from '../text/format.ts'
import { takenAway } from '../log/kept.ts'
import type { Item, Ledger } from '../log/ledger.ts'
import { isUndone, isUnsettled, openCalls } from '../log/selectors.ts'
import type { RunState, SinceEnding } from '../log/state.ts'
import { hasChecks } from '../task/task.ts'
import { countUntoldNotes } from './delivery.ts'
import { type Folder, partlyDone } from './folder.ts'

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

type Clause = string | false | undefined | null

function sentence(parts: Clause[], otherwise = ''): string {
  const text = parts.filter(Boolean).join('; ') || otherwise
  return text && `${capitalised(text)}.`
}

/** Follows a count of files, where they are not simply in the folder. */
function placeOf({ restoring }: RunState, { isWaiting, onDisk }: Folder): string {
  if (!isWaiting) return ''
  if (onDisk === 0 || restoring) return ' in the staged copy'
  return `, of which ${formatCount(onDisk)} ${onDisk === 1 ? 'is' : 'are'} in the folder`
}

export function whatWasDone(state: RunState, folder: Folder): string {
  const { ledger, checks, ending } = state
  const { files, ignored } = folder
  const isUnsure = ending && isUnsettled(state)
  const passed =
    isUndone(state) || folder.byHand.length > 0 ? 0 : (checks?.results.filter(({ ok }) => ok).length ?? 0)
  return sentence([
    ledger &&
      (ledger.counts.total > 0
        ? `${formatCount(ledger.counts.done)} of ${plural(ledger.counts.total, 'item')} done${folder.state === 'partly_applied' ? ' in the staged copy' : ''}`
        : 'no new items'),
    files.length > 0 ? countsOf(files) + placeOf(state, folder) : !isUnsure && !ignored && 'no files changed',
    ignored,
    isUnsure && 'what it changed at the end is not known yet',
    passed > 0 && `${plural(passed, 'check')} passed`,
  ])
}

/** Not "by hand": it may have been a program, or another run. */
const wereChangedOutside = (paths: string[]): string =>
  `${someOf(paths)} ${paths.length === 1 ? 'was' : 'were'} changed outside this run`

/** Where the run's work is now, in one sentence. */
export function whereItIs(state: RunState, folder: Folder): string {
  const { files, onDisk, waiting, altered } = folder
  const changed = plural(files.length, 'changed file')
  if (state.restoring || state.isHalfUndone)
    return `An ${state.restoring?.purpose ?? 'undo'} has begun and not finished, so the folder is half ${partlyDone(state)}.`
  if (folder.isWaiting) {
    const named = waiting.length > 0 ? someOf(waiting) : 'the rest'
    if (onDisk > 0)
      return `${formatCount(onDisk)} of ${plural(onDisk + waiting.length, 'changed file')} ${onDisk === 1 ? 'is' : 'are'} in the folder; ${named} ${waiting.length > 1 ? 'are' : 'is'} not.`
    if (waiting.length === 0) return 'Its changes are staged, and not yet in the folder.'
    return `${plural(waiting.length, 'changed file is', 'changed files are')} staged, and not yet in the folder.`
  }
  if (folder.state === 'undone') return 'Its changes have been undone.'
  if (folder.state === 'partly_undone')
    return `Some of its changes have been undone, which leaves ${changed}${altered.length > 0 ? `; ${wereChangedOutside(altered)}` : ' in the folder'}.`
  if (altered.length > 0) {
    const [are, them] = onDisk > 1 ? ['are', 'them'] : ['is', 'it']
    const some = onDisk === 0 ? 'No changed file' : `${formatCount(onDisk)} of ${changed}`
    return `${some} ${are} in the folder as the run left ${them}; ${wereChangedOutside(altered)}.`
  }
  if (state.ending && isUnsettled(state)) return 'What it changed at the end is not known yet.'
  if (files.length === 0) return folder.ignored ? sentence([folder.ignored]) : 'No files changed.'
  return `${changed} ${files.length === 1 ? 'is' : 'are'} in the folder.`
}

/** The recorded sentence was true at the ending. A person may have undone, applied or corrected the work since. */
export function endingAsItStands(state: RunState, ending: Ending & SinceEnding, folder: Folder): string {
  const { ledger } = state
  const { reason, detail } = ending
  const corrected = [...new Set(ending.correctedSince)].filter(
    (name) => ledger?.byName.get(name)?.corrected,
  ).length
  const count = ledger ? `: ${itemsInWords(ledger)}` : ''
  if (isUndone(state)) {
    const undone = folder.files.length > 0 ? 'partly undone' : 'undone'
    if (reason === 'verified') return `Checked by Nightdesk, and then ${undone}${count}.`
    if (reason === 'answered') return `The model said it was done, and then its work was ${undone}.`
    return `${detail} Since then its work has been ${undone}${count}.`
  }
  const news = [
    ending.isAppliedSince && 'the staged changes have all been applied',
    corrected > 0 && `a person has corrected ${plural(corrected, 'item')}`,
    folder.byHand.length > 0 && wereChangedOutside(folder.byHand),
  ].filter(Boolean)
  if (reason === 'verified' && folder.isWaiting)
    return state.unapplied && news.length === 0 && !state.restoring
      ? detail
      : 'The checks passed in the staged copy.'
  if (news.length === 0) return detail
  return `${reason === 'verified' ? 'Checked by Nightdesk, and then' : `${detail} Since then`} ${news.join(', and ')}${corrected + folder.byHand.length > 0 ? count : ''}.`
}

function leftInFolder(state: RunState, { isWaiting, waiting }: Folder): Clause[] {
  const { restoring, unapplied, trespasses } = state
  const pathsOf = (all: { path: string }[]): string => someOf(all.map(({ path }) => path))
  const taken = takenAway(state)
  const staged =
    unapplied && waiting.length > 0
      ? `${plural(waiting.length, 'staged change')} not applied (${someOf(waiting)})`
      : isWaiting && 'the staged changes are not applied'
  return [
    restoring?.purpose === 'apply' ? 'the folder is half applied, and `apply` finishes that' : staged,
    partlyDone(state) === 'undone' && 'the folder is half undone, and `undo` finishes that',
    trespasses.size > 0 && `protected paths not yet put back (${pathsOf([...trespasses.values()])})`,
    taken.length > 0 &&
      `${plural(taken.length, 'file')} taken from protected paths, and kept (${pathsOf(taken)})`,
  ]
}

/** Why the job cannot be called finished, where no item and no failing check shows it. */
function shortfallOf(state: RunState): Clause {
  const { ending, isChecked, start } = state
  if (isFinish(ending?.reason)) return null
  if (!hasChecks(start.task)) return 'the model had not finished'
  return isChecked ? 'the checks passed, but the run had not finished' : 'the checks have yet to pass'
}

function workLeft(state: RunState, unknown: { item: string }[]): Clause[] {
  const { ledger, checks, ending } = state
  const left = ledger?.items.filter(({ status }) => status === 'left').map(({ name }) => name) ?? []
  const { reported = [], duplicates = [] } = Object.groupBy(
    unknown.map(({ item }) => item),
    (name) => (ledger?.byName.get(name)?.duplicateOf ? 'duplicates' : 'reported'),
  )
  const failing = checks?.results.filter(({ ok }) => !ok).map(({ title }) => title) ?? []
  const unrun = [...state.loops.values()].flatMap(openCalls).filter(({ started }) => !started).length
  return [
    left.length > 0 && `${plural(left.length, 'item')} not done (${someOf(left)})`,
    reported.length > 0 && `${formatCount(reported.length)} reported unknown (${someOf(reported)})`,
    duplicates.length > 0 && `${plural(duplicates.length, 'duplicate')} not entered (${someOf(duplicates)})`,
    failing.length > 0 && `${plural(failing.length, 'check')} failing (${someOf(failing)})`,
    ending && unrun > 0 && `${plural(unrun, 'call')} not yet run`,
    left.length + failing.length === 0 && shortfallOf(state),
    isUndone(state) &&
      `work has been undone since ${ending?.reason === 'verified' ? 'the checks passed' : 'it ended'}`,
  ]
}

/** `unfinished` is the part about the job itself, which applying the run would not change. */
export function whatIsLeft(
  state: RunState,
  unknown: { item: string }[],
  folder: Folder,
): { left: string; unfinished: string | null } {
  const work = workLeft(state, unknown)
  const untold = countUntoldNotes(state)
  const rest = [
    ...leftInFolder(state, folder),
    state.ending?.reason === 'verified' &&
      folder.byHand.length > 0 &&
      'what was changed outside this run is not checked',
    untold > 0 &&
      `${plural(untold, 'note')} of yours ${state.ending ? 'never' : 'not yet'} delivered to the model`,
    state.needs && `the model needs: ${clip(state.needs, 300).replace(/\.$/, '')}`,
  ]
  const otherwise = hasChecks(state.start.task) ? 'nothing' : 'not known, since the task has no check'
  return {
    left: sentence([...work, ...rest], otherwise),
    unfinished: sentence(work) || null,
  }
}
