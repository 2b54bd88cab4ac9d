import type { Decision, EventOf, Question } from '../log/events.ts'
import { withRenames } from '../log/files.ts'
import { plural } from '../text/format.ts'
import type { Approval } from './summary.ts'

export const MAX_ANSWER_LENGTH = 2000

const DECIDERS = { person: 'a person', phone: 'a person on the phone', program: 'the program' }

export function describeDecision(
  { approved, by, why, grant, answer }: Decision,
  question?: Question,
): string {
  if (by === 'timeout')
    return question ? 'Nobody answered in time.' : 'Not run, because nobody answered in time.'
  const who = DECIDERS[by]
  if (answer) return `Answered by ${who}: ${answer}`
  if (grant) return `Approved by ${who}, who also allowed ${grant} for the rest of the run.`
  return `${approved ? 'Approved' : question ? 'Declined' : 'Denied'} by ${who}${why ? `: ${why}` : '.'}`
}

/** What a person did in the review of an item. */
export function describeReview(event: EventOf<'item.corrected' | 'item.accepted'>): string {
  const { item } = event
  if (event.type === 'item.accepted')
    return event.isAccepted ? `A person accepted ${item}.` : `A person took back the acceptance of ${item}.`
  const { isTakenBack, fields, values } = event
  if (isTakenBack) return `A person took back a correction of ${item}.`
  if (!values) return `A person corrected the name of ${item}.`
  return `A person corrected ${item}: ${fields.map((field) => `${field} ${values[field]}`).join(', ')}.`
}

export function describeApplied({ left }: EventOf<'staging.applied'>): string {
  const except = left.length > 0 ? `, except ${plural(withRenames(left).length, 'conflict')}` : ''
  return `The changes were applied to the folder${except}.`
}

export const ASKED_AGAIN = 'It asks again, because what was approved has changed since.'

export const LEFT_WAITING = 'Its run was interrupted. A decision is kept, and counts once the run is resumed.'

/** What tells two runs of one task apart. */
export function describeOrigin(
  { run, runStartedAt, folder }: Pick<Approval, 'run' | 'runStartedAt' | 'folder'>,
  when: (at: number) => string,
): string {
  return `Run ${run}, started ${when(runStartedAt)}, in ${folder}`
}

export function describeDeadline(
  { deadline, question }: Approval,
  when: (at: number) => string,
): string | null {
  if (deadline === null) return null
  return `With no answer, ${question ? 'the run goes on' : 'this is denied'} at ${when(deadline)}.`
}
