import type { RunState } from './state.ts'

/** The most telling thing that a step did, in rising order. */
export const STEP_KINDS = ['said', 'read', 'changed', 'failed', 'flagged'] as const
export type StepKind = (typeof STEP_KINDS)[number]

/** The little that is kept of every step. Its text stays in the log. */
export interface StepMark {
  step: number
  loop: string
  /** The most telling of the facts below, each of which holds by itself. */
  kind: StepKind
  called?: boolean
  changed?: boolean
  failed?: boolean
  /** It has a flag that still stands. */
  flagged?: boolean
  at: number
  usd: number
  /** The run's spend once this reply was paid for. */
  totalUsd: number
  /** Input tokens, and how many of them came from the cache. */
  context: number
  cached: number
  /** The history was shortened just before it. */
  compacted?: true
  /** The event that began its request, which held what had been said before then. */
  askedSeq: number
  /** The step's last event: replaying up to it gives the run as it was after this step. */
  lastSeq: number
}

export type FlagKind =
  | 'boundary'
  | 'denied'
  | 'outcome_unknown'
  | 'host_refused'
  | 'dead_letter'
  | 'unsupported_value'
  | 'readers_disagree'
  | 'nothing_proved'
  | 'check_changed'
  | 'doubtful_item'
  | 'overwrote_unread'
  | 'repeat'
  | 'exploring'
  | 'cost_spike'

export interface Flag {
  kind: FlagKind
  step: number
  text: string
  /** The item that it is about, by its first name. */
  item?: string
  /** It records a person's own decision, so it is no news to them. */
  by?: 'person'
}

export function markStep(
  state: RunState,
  step: number,
  fact: 'changed' | 'failed' | 'flagged',
  holds = true,
): void {
  const mark = state.steps[step - 1]
  if (!mark) return
  mark[fact] = holds
  mark.kind =
    (['flagged', 'failed', 'changed'] as const).find((one) => mark[one]) ?? (mark.called ? 'read' : 'said')
}

export function raiseFlag(state: RunState, kind: FlagKind, step: number, text: string, item?: string): Flag {
  const flag = { kind, step, text, ...(item !== undefined && { item }) }
  state.flags.push(flag)
  markStep(state, step, 'flagged')
  return flag
}

export function dropFlags(state: RunState, isStale: (flag: Flag) => boolean): void {
  const steps = new Set(state.flags.filter(isStale).map(({ step }) => step))
  if (steps.size === 0) return
  state.flags = state.flags.filter((flag) => !isStale(flag))
  for (const { step } of state.flags) steps.delete(step)
  for (const step of steps) markStep(state, step, 'flagged', false)
}
