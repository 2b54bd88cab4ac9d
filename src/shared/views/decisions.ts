import type { Decision, EventOf, Question } from '../log/events.ts'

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
