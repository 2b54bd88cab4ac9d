// What speaks against deleting a run. The console warns of the very things that the command line refuses for.
import { withRenames } from '../log/files.ts'
import { countChanges } from '../log/ignored.ts'
import { takenAway } from '../log/kept.ts'
import { unappliedChanges } from '../log/selectors.ts'
import type { RunState } from '../log/state.ts'
import { Refusal } from '../text/errors.ts'
import { plural } from '../text/format.ts'
import { someOf } from './account.ts'

interface Loss {
  text: string
  /** The command that would avoid it. */
  cure: 'apply' | 'undo' | 'kept'
  /** The folder is between two states, and only this run can take it to either. */
  isHalfDone?: true
}

export function lossesOf(state: RunState): Loss[] {
  const losses: Loss[] = []
  const cutShort = state.restoring?.purpose ?? (state.isHalfUndone && 'undo')
  if (cutShort) {
    const text = `Its ${cutShort} was cut short, and the folder is half changed. Finish that first.`
    losses.push({ text, cure: cutShort, isHalfDone: true })
  }
  const unapplied = state.ending ? countChanges(withRenames(unappliedChanges(state))) : 0
  if (unapplied > 0)
    losses.push({ text: `${plural(unapplied, 'unapplied change')} would be lost.`, cure: 'apply' })
  const taken = someOf(takenAway(state).map(({ path }) => path))
  if (taken)
    losses.push({ text: `It holds the only copy of ${taken}, taken from a protected path.`, cure: 'kept' })
  return losses
}

export function refuseLosses(state: RunState): void {
  const { run } = state.start
  const losses = lossesOf(state)
  if (losses[0])
    throw new Refusal(
      `Run ${run} was not deleted. ${losses.map(({ text }) => text).join(' ')}`,
      `See \`nightdesk ${losses[0].cure} ${run}\`, or add --force to delete it regardless.`,
    )
}
