// The part of the reducer that follows a person's review of the items, and what the review leaves open.
import type { EventOf } from './events.ts'
import { type Item, addRecording } from './ledger.ts'
import { standing } from './recordings.ts'
import { type Flag, markStep } from './marks.ts'
import type { RunState } from './state.ts'

/** A correction that has begun and not finished, with its item as it was. */
export interface Correcting {
  paths: string[]
  before: Item
}

type ReviewEvent = EventOf<'correction.started' | 'correction.abandoned' | 'item.corrected' | 'item.accepted'>

const asItStands = ({ values, checked = [] }: Item): string =>
  JSON.stringify([values, checked.flatMap(({ field, text }) => (field === undefined ? [text] : []))])

/** Call it when an item's values may have changed. */
export function followAcceptance(item: Item): void {
  item.isAccepted = (item.acceptedAs !== undefined && item.acceptedAs === asItStands(item)) || undefined
}

export function followReview(state: RunState, event: ReviewEvent): void {
  const { ledger, correcting } = state
  state.correcting = null
  if (event.type === 'correction.abandoned') state.cutWrites.push(...(correcting?.paths ?? []))
  const item = event.type === 'correction.abandoned' ? undefined : ledger?.byName.get(event.item)
  if (!ledger || !item) return
  if (event.type === 'correction.started') state.correcting = { paths: event.paths, before: { ...item } }
  if (event.type === 'item.accepted') {
    item.acceptedAs = event.isAccepted ? asItStands(item) : undefined
    followAcceptance(item)
  }
  if (event.type !== 'item.corrected' || !correcting?.before.path) return

  const { why, step, recordings = [], corrected = [] } = correcting.before
  const from = correcting.before.path
  const replaces = standing(recordings, from)
  const fields = [...new Set([...corrected, ...event.fields])]
  const recording = event.isTakenBack
    ? replaces?.correction?.replaces
    : { values: event.values, correction: { fields, from, why, replaces } }
  addRecording(ledger, item, { ...recording, step }, state.steps.length + 0.5)
  if (state.ending) (state.ending.correctedSince ??= []).push(item.name)
}

/** All but those of the items that a person has corrected or accepted. */
export function openFlags({ flags, ledger }: Pick<RunState, 'flags' | 'ledger'>): Flag[] {
  return flags.filter((flag) => {
    const item = flag.item === undefined ? undefined : ledger?.byName.get(flag.item)
    return !item?.isAccepted && !item?.corrected
  })
}

/** Call it when a person has reviewed an item. */
export function markOpenFlags(state: RunState): void {
  const open = new Set(openFlags(state).map(({ step }) => step))
  for (const { step } of state.flags) markStep(state, step, 'flagged', open.has(step))
}
