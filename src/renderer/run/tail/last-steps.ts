import type { Tail } from '../../../shared/api/review.ts'
import type { RunEvent } from '../../../shared/log/events.ts'
import { type StepRow, addToTranscript, newTranscript } from '../transcript/transcript.ts'

/** A background command's id begins with its step. */
const stepOf = (event: RunEvent): number =>
  'step' in event ? event.step : 'id' in event ? Number.parseInt(event.id, 10) : NaN

/** The steps whose replies are in the tail. All that happened in them since is in it too. */
export function lastStepsOf({ events, traits }: Tail): StepRow[] {
  const first = events.find((event) => event.type === 'reply.received')?.step ?? Infinity
  const transcript = newTranscript()
  for (const event of events) if (stepOf(event) >= first) addToTranscript(transcript, traits, event)
  return transcript.rows.filter((row) => row.type === 'step')
}
