// Which runs need a person, and the order in which they are read.
import { unseenFlags } from '../log/flags.ts'
import { type DeskCard, type Summary, folderNeeds } from './summary.ts'

export type Need = 'halt' | 'trial' | 'apply' | 'undo' | 'kept' | 'flags'

/** The most pressing first. A live run's requests are approvals, and have their own queue. */
export function needsOf(card: DeskCard): Need[] {
  if (card.status !== 'ended' || card.dismissed) return []
  const needs = [
    card.halted && 'halt',
    card.awaitsGoAhead && 'trial',
    folderNeeds(card) ?? false,
    unseenFlags(card).length > 0 && 'flags',
  ] as const
  return needs.filter((need) => need !== false)
}

/** The time that a run goes by in a list. */
export const timeOf = (run: Pick<Summary, 'started_at' | 'ended_at'>): string =>
  run.ended_at ?? run.started_at

/** Those that are still going, and then the latest to end. */
export const byEnd = (a: Summary, b: Summary): number =>
  Number(b.ended_at === null) - Number(a.ended_at === null) || Date.parse(timeOf(b)) - Date.parse(timeOf(a))

/** Whether `left` names anything, and does not only say "nothing" or "not known". */
export const isAnythingLeft = (run: Summary): boolean =>
  Boolean(run.unfinished ?? folderNeeds(run) ?? run.needs)

/** A word or two beside the standing, for a folder that is not as the standing would have one expect. */
export function folderMark({ partly, staged }: Summary): string | null {
  if (partly) return partly === 'applied' ? 'Partly applied' : 'Half undone'
  return staged ? 'Staged' : null
}
