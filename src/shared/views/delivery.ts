// Whether something that was written for the model has reached it.
import { MAIN_LOOP, SIDE_LOOP } from '../log/loop-state.ts'
import type { StepMark } from '../log/marks.ts'
import type { RunState } from '../log/state.ts'

export type Delivery = 'told' | 'waiting' | 'never'

/** An operator's note is for every loop, and one of Nightdesk's for its own. */
interface Said {
  type: 'note.added' | 'nudge.added'
  seq: number
  loop?: string
}

/** It is told once the model has answered a request that was made after it. A replay asks as of `atStep`. */
export function deliveryOf({ steps, ending }: RunState, said: Said, atStep = steps.length): Delivery {
  const hears = ({ loop, askedSeq }: StepMark): boolean =>
    askedSeq > said.seq &&
    (said.type === 'note.added' ? !loop.startsWith(SIDE_LOOP) : loop === (said.loop ?? MAIN_LOOP))
  if (steps.findLast((mark) => mark.step <= atStep && hears(mark))) return 'told'
  return ending && !steps.findLast(hears) ? 'never' : 'waiting'
}

export const countUntoldNotes = (state: RunState): number =>
  state.noteSeqs.filter((seq) => deliveryOf(state, { type: 'note.added', seq }) !== 'told').length

/** What goes before its text. */
export function describeDelivery({ type }: Said, delivery: Delivery): string {
  const [who, whose] = type === 'note.added' ? ['You', 'Your'] : ['Nightdesk', 'Nightdesk’s']
  if (delivery === 'told') return `${who} told the model`
  return `${whose} note ${delivery === 'waiting' ? 'is waiting to be delivered' : 'was never delivered'}`
}
