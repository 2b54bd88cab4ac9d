// An event in outline has no hash, and only the beginning of a long result. It gives the same state as the
// whole event, apart from that result's place in the model's context.
import type { RunEvent } from './events.ts'

/** As much as a line of the transcript shows. */
const KEPT_CHARACTERS = 200

/** Changes the event in place. */
export function reduceToOutline(event: RunEvent): void {
  event.hash = ''
  // Flags quote the results that are not `ok`.
  if (event.type !== 'call.finished' || event.outcome !== 'ok') return
  const start = event.text.slice(0, KEPT_CHARACTERS)
  if (event.text.length > 2 * KEPT_CHARACTERS && start.trim()) event.text = `${start.toWellFormed()}…`
}

export const isOutline = ({ hash }: RunEvent): boolean => hash === ''
