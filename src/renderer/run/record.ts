import type { RunEvent } from '../../shared/log/events.ts'
import { applyEvent, replay } from '../../shared/log/reducer.ts'
import type { CheckRound, RunState } from '../../shared/log/state.ts'
import { inSlices } from '../data/pacing.ts'
import { type StepIndex, indexStep } from './filter/step-index.ts'
import { type History, newHistory, noteOutline, noteRequest } from './request/history.ts'
import { type Transcript, addToTranscript, itemOf, newTranscript } from './transcript/transcript.ts'

/** Everything that the Run screen holds of a log. It is updated in place, like the state in it. */
export interface RunRecord extends Transcript, History, StepIndex {
  state: RunState
  /** Some may be in outline, until `useWhole` fills them in. */
  events: RunEvent[]
  /** The reducer's figures at each step's last event, noted in passing so that a scrub replays nothing. */
  readings: ReturnType<typeof readingOf>[]
  rounds: CheckRound[]
  /** The state that was last replayed to, from which a later step is reached without starting over. */
  earlier?: RunState
}

/** The steps before a fork, which count against none of its limits. */
const inheritedSteps = ({ fork }: RunState): number => fork?.atStep ?? 0

export function readingOf(state: RunState) {
  const { steps, limits, spent, unconfirmed, workedMs, inputTokens, cachedTokens } = state
  return {
    steps: steps.length - inheritedSteps(state),
    inheritedSteps: inheritedSteps(state),
    ...spent,
    workedMs,
    limits: { ...limits, steps: limits.steps - inheritedSteps(state) },
    items: state.ledger && { ...state.ledger.counts },
    unconfirmedUsd: unconfirmed.usd,
    cachedShare: inputTokens > 0 ? cachedTokens / inputTokens : undefined,
  }
}

export function extendRecord(known: RunRecord | undefined, events: RunEvent[]): RunRecord {
  const first = events.slice(0, 1)
  const record: RunRecord = known ?? {
    state: replay(first),
    events: first,
    ...newTranscript(),
    stepsByTool: new Map(),
    stepsByItem: new Map(),
    readings: [],
    rounds: [],
    ...newHistory(),
  }
  for (const event of events) {
    if (event.seq <= record.state.seq) continue
    noteRequest(record, record.state, event)
    applyEvent(record.state, event)
    noteOutline(record, record.state, event)
    addToTranscript(record, record.state.start.traits, event)
    indexStep(record, record.state, event)
    record.events.push(event)
    if (event.type === 'checks.finished' && !event.loop)
      record.rounds.push({ ...event, step: record.state.steps.length })
    if ('step' in event) record.readings[event.step - 1] = readingOf(record.state)
  }
  return record
}

/** The run as it was after `step`. The next call may update the answer in place, so abort this one first. */
export async function stateAfter(record: RunRecord, step: number, signal: AbortSignal): Promise<RunState> {
  const { events, earlier } = record
  const seq = record.state.steps[step - 1]?.lastSeq ?? record.state.seq
  const state = (record.earlier = earlier && earlier.seq <= seq ? earlier : replay(events, 1))
  await inSlices(events.slice(state.seq, seq), (event) => applyEvent(state, event), signal)
  return state
}

/** A step's own events, and the stepless ones of its loop that led up to its reply. */
export function eventsOfStep({ events, state: { steps } }: RunRecord, step: number): RunEvent[] {
  const mark = steps[step - 1]
  if (!mark) return events
  const previous = steps.findLast((other) => other.step < step && other.loop === mark.loop)
  return events
    .slice(previous?.lastSeq ?? 0, mark.lastSeq)
    .filter((event) => ('step' in event ? event.step === step : itemOf(event) === mark.loop))
}
