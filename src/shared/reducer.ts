// The one place where events become state: the engine, the live view and replay all come through here.
// It depends on nothing but its arguments. It updates the state in place, since copying it for every
// event would make opening a long run quadratic.
import { addReply, addResult, dropPictures, noteText, openLoop, releaseTexts } from './context.ts'
import { describeCall } from './describe.ts'
import type { Cost, EventOf, Outcome, RunEvent } from './events.ts'
import { clip } from './format.ts'
import { type Usage, inputTokensOf, textOf } from './messages.ts'
import {
  type CallState,
  type FlagKind,
  type LoopState,
  MAIN_LOOP,
  type RunState,
  STEP_KINDS,
  type StepKind,
  initialState,
  loopOf,
} from './state.ts'

export function replay(events: Iterable<RunEvent>, untilSeq = Infinity): RunState {
  let state: RunState | undefined
  for (const event of events) {
    if (event.seq > untilSeq) break
    if (state) applyEvent(state, event)
    else if (event.type === 'run.started') state = initialState(event)
    else break
  }
  if (!state) throw new Error('A log must begin with run.started')
  return state
}

export function applyEvent(state: RunState, event: RunEvent): void {
  state.seq = event.seq
  state.head = event.hash
  state.at = event.at
  state.workedMs = event.workedMs
  applyBody(state, event)
  const mark = 'step' in event ? state.steps[event.step - 1] : undefined
  if (mark) mark.lastSeq = event.seq
}

function applyBody(state: RunState, event: RunEvent): void {
  switch (event.type) {
    case 'run.started':
      throw new Error('A run starts only once')
    case 'loop.started':
      state.loops.set(event.loop ?? MAIN_LOOP, openLoop(state, event.opening))
      return
    case 'attempt.started':
      loopOf(state, event.loop).reserved = event.reserved
      return
    case 'attempt.failed':
      settle(state, loopOf(state, event.loop), event.cost, event.usage)
      return releaseTexts(loopOf(state, event.loop))
    case 'reply.received':
      return receiveReply(state, event)
    case 'approval.requested':
      callOf(state, event).approval = {
        id: event.id,
        preview: event.preview,
        like: event.like,
        askedAt: event.at,
      }
      return
    case 'approval.decided': {
      const { approval } = callOf(state, event)
      if (approval) approval.decision = event.decision
      if (event.decision.grant) state.grants.push(event.decision.grant)
      return
    }
    case 'call.started':
      Object.assign(callOf(state, event), { started: true, watch: event.watch })
      return
    case 'request.sent':
      state.traffic.set(event.entry, {
        requests: (state.traffic.get(event.entry)?.requests ?? 0) + 1,
        lastAt: event.at,
      })
      return
    case 'call.finished':
      return finishCall(state, event)
    case 'nudge.added':
      loopOf(state, event.loop).heldTexts.push(event.text)
      return releaseTexts(loopOf(state, event.loop))
    case 'note.added':
      state.notes.push(event.text)
      for (const loop of state.loops.values()) {
        loop.heldTexts.push(noteText(event.text))
        releaseTexts(loop)
      }
      return
    case 'pictures.dropped':
      return dropPictures(loopOf(state, event.loop), event.keep)
    case 'files.changed':
      return recordChanges(state, event)
    case 'staging.started':
      state.staging = { folder: event.folder, firstChange: state.changes.length }
      return
    case 'restore.started':
      state.restoring = { purpose: event.purpose, changes: event.changes }
      return
    case 'staging.applied': {
      const folder = (state.staging ?? state.unapplied)?.folder
      state.unapplied = folder && event.left.length > 0 ? { folder, changes: event.left } : null
      state.staging = state.restoring = null
      return
    }
    case 'run.forked':
      return startFork(state, event)
    case 'run.ended':
      return endRun(state, event)
    default:
      event satisfies never
  }
}

function callOf(state: RunState, event: { loop?: string; step: number; call: number }): CallState {
  const call = loopOf(state, event.loop).calls[event.call]
  if (call?.step !== event.step) throw new Error(`The log names a call that step ${event.step} never made`)
  return call
}

function add(total: Cost, cost: Cost): void {
  total.tokens += cost.tokens
  total.usd += cost.usd
}

function settle(state: RunState, loop: LoopState, cost: Cost, usage?: Usage): void {
  delete loop.reserved
  add(state.spent, cost)
  if (!usage || inputTokensOf(usage) === 0) return add(state.unconfirmed, cost)
  state.inputTokens += inputTokensOf(usage)
  state.cachedTokens += usage.cacheRead
}

function receiveReply(state: RunState, event: EventOf<'reply.received'>): void {
  const loop = loopOf(state, event.loop)
  settle(state, loop, event.cost, event.usage)
  addReply(loop, event)
  releaseTexts(loop)
  state.answer = loop.calls.length === 0 ? textOf(event.content).trim() || null : null
  state.steps.push({
    step: event.step,
    loop: event.loop ?? MAIN_LOOP,
    kind: loop.calls.length === 0 ? 'said' : 'read',
    at: event.at,
    usd: event.cost.usd,
    totalUsd: state.spent.usd,
    context: inputTokensOf(event.usage),
    cached: event.usage.cacheRead,
    lastSeq: event.seq,
  })
}

function markStep(state: RunState, step: number, kind: StepKind): void {
  const mark = state.steps[step - 1]
  if (mark && STEP_KINDS.indexOf(kind) > STEP_KINDS.indexOf(mark.kind)) mark.kind = kind
}

function raiseFlag(state: RunState, kind: FlagKind, step: number, text: string): void {
  state.flags.push({ kind, step, text })
  markStep(state, step, 'flagged')
}

const FLAG_FOR: Partial<Record<Outcome, FlagKind>> = {
  refused: 'boundary',
  denied: 'denied',
  unknown: 'outcome_unknown',
}

function finishCall(state: RunState, event: EventOf<'call.finished'>): void {
  const loop = loopOf(state, event.loop)
  const call = callOf(state, event)
  const { outcome, step } = event
  call.outcome = outcome
  addResult(loop, call.use.id, event)
  releaseTexts(loop)

  if (outcome === 'denied' || outcome === 'refused') state.blockedCalls += 1
  if (outcome === 'refused') state.boundaryTries.push(step)
  if (event.deadLetter)
    raiseFlag(state, 'dead_letter', step, `A response was set aside: ${clip(event.deadLetter.problem, 200)}`)
  if (outcome === 'error') markStep(state, step, 'failed')
  const flag = FLAG_FOR[outcome]
  if (flag) raiseFlag(state, flag, step, `${clip(describeCall(call.use), 120)}: ${clip(event.text, 200)}`)
}

function endRun(state: RunState, { reason, detail, steps, at }: EventOf<'run.ended'>): void {
  // A reservation that is still open belongs to an attempt that may have been billed in full.
  for (const loop of state.loops.values()) if (loop.reserved) settle(state, loop, loop.reserved)
  state.ending = { reason, detail, steps, at }
}

function recordChanges(state: RunState, { by, inStep, changes }: EventOf<'files.changed'>): void {
  const step = inStep ?? state.steps.length + 0.5
  for (const change of changes) state.changes.push({ ...change, by, step })
  if (by === 'undo') state.restoring = null
  if (inStep) markStep(state, inStep, 'changed')
}

function startFork(state: RunState, { from, atStep, folder }: EventOf<'run.forked'>): void {
  const { spent, unconfirmed, inputTokens, cachedTokens, grants, boundaryTries, traffic, limits } =
    initialState(state.start)
  Object.assign(state, { spent, unconfirmed, inputTokens, cachedTokens, grants, boundaryTries, traffic })
  state.limits = { ...limits, steps: limits.steps + state.steps.length }
  state.fork = { from, atStep, folder }
  state.ending = null
  for (const loop of state.loops.values()) {
    delete loop.reserved
    for (const call of loop.calls) delete call.approval
    releaseTexts(loop)
  }
}
