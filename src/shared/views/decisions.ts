import type { Decision, Question } from '../log/events.ts'

export const MAX_ANSWER_LENGTH = 2000

export function describeDecision(
  { approved, by, why, grant, answer }: Decision,
  question?: Question,
): string {
  if (by === 'timeout')
    return question ? 'Nobody answered in time.' : 'Not run, because nobody answered in time.'
  const who = by === 'phone' ? 'a person on the phone' : 'a person'
  if (answer) return `Answered by ${who}: ${answer}`
  if (grant) return `Approved by ${who}, who also allowed ${grant} for the rest of the run.`
  return `${approved ? 'Approved' : question ? 'Declined' : 'Denied'} by ${who}${why ? `: ${why}` : '.'}`
}
