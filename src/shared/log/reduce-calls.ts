// The part of the reducer that follows a call: its approval, its result and the flags that it raises.
import { someOf } from '../views/account.ts'
import { addResult, releaseTexts } from './context.ts'
import { type Call, describeCall, fileShownBy } from './tool-traits.ts'
import type { EventOf, Outcome, Report } from './events.ts'
import { clip } from '../text/format.ts'
import { type Ledger, markRecorded, markUnknown } from './ledger.ts'
import { countAsWritten } from './reduce-files.ts'
import type { CallState, LoopState } from './loop-state.ts'
import { type Flag, type FlagKind, markStep, raiseFlag } from './marks.ts'
import { loopOf, openCalls, outputId, undecidedCalls } from './selectors.ts'
import type { RunState } from './state.ts'
import { flagDisputes } from './second-reads.ts'
import { noteShown } from './shown.ts'
import { countStep } from './streaks.ts'

const FLAG_FOR: Partial<Record<Outcome, FlagKind>> = {
  refused: 'boundary',
  denied: 'denied',
  unknown: 'outcome_unknown',
}

export function callOf(state: RunState, event: { loop?: string; step: number; call: number }): CallState {
  const call = loopOf(state, event.loop).calls[event.call]
  if (call?.step !== event.step) throw new Error(`The log names a call that step ${event.step} never made`)
  return call
}

export function requestApproval(state: RunState, event: EventOf<'approval.requested'>): void {
  const call = callOf(state, event)
  const { id, preview, like, question, at, seq } = event
  const isAskedAgain = call.approval !== undefined
  call.approval = { id, preview, like, question, askedAt: at, seq, waitsFrom: at, isAskedAgain }
}

/** The last `ms` before `at` were no time in which anyone kept the run waiting. */
export function putOffDeadlines(state: RunState, at: number, ms: number): void {
  for (const { approval } of undecidedCalls(state)) approval.waitsFrom = Math.min(at, approval.waitsFrom + ms)
}

export function decideApproval(state: RunState, event: EventOf<'approval.decided'>): void {
  const { approval, use } = callOf(state, event)
  if (use.traits.gives === 'file' && event.decision.approved && approval?.like)
    state.approvedReads.add(approval.like)
  if (approval) approval.decision = event.decision
  const { answer } = event.decision
  if (approval?.question && answer)
    state.answers.push({ question: approval.question.text, answer, loop: event.loop })
  if (event.decision.grant) state.grants.push(event.decision.grant)
}

function isDeniedByPerson({ approval }: CallState): boolean {
  const { approved, by } = approval?.decision ?? {}
  return approved === false && (by === 'person' || by === 'phone')
}

export function finishCall(state: RunState, event: EventOf<'call.finished'>): void {
  const loop = loopOf(state, event.loop)
  const call = callOf(state, event)
  const { outcome, step, print, polls, foundNothing, report } = event
  Object.assign(call, { outcome, print, polls, foundNothing })
  if (polls && call.use.traits.isAside) state.waits += 1
  addResult(loop, call.use, event)
  releaseTexts(loop)

  if (outcome === 'unknown' && Array.isArray(call.watch)) state.cutWrites.push(...call.watch)
  if (outcome === 'denied' || outcome === 'refused') state.blockedCalls += 1
  const isOwnDenial = outcome === 'denied' && isDeniedByPerson(call)
  if (isOwnDenial) state.deniedByPerson += 1
  // The model sees no refusal until its whole reply is answered, so a step is one try.
  if (outcome === 'refused' && !state.boundaryTries.includes(step)) state.boundaryTries.push(step)
  if (event.remedy) state.remedies.set(event.remedy, event.amendments ?? [])
  if (event.deadLetter)
    raiseFlag(state, 'dead_letter', step, `It did not fit its schema: ${clip(event.deadLetter.problem, 200)}`)
  if (outcome === 'error') markStep(state, step, 'failed')
  // A call that is settled after the ending was flagged at the ending.
  const flag = state.ending ? undefined : FLAG_FOR[outcome]
  const raised = flag && flagCall(state, flag, call, event.text)
  if (raised && isOwnDenial) raised.by = 'person'
  if (event.whole !== undefined) state.trimmed.set(outputId(step, event.call), event.seq)
  if (event.shown) noteShown(loop.shown, event.shown)
  if (event.overwrote) raiseFlag(state, 'overwrote_unread', step, event.overwrote)
  if (report) takeReport(state, loop, report, step)
  const recorded = report?.kind === 'recorded' ? state.ledger?.byName.get(report.item) : undefined
  if (recorded) {
    call.recorded = recorded.name
    flagDisputes(state, recorded)
  }
  if (outcome === 'ok' && call.use.traits.changes === 'whole' && Array.isArray(call.watch)) {
    countAsWritten(state, call.watch, step)
    for (const path of call.watch) state.touched.delete(path.normalize())
    state.hasChangedFiles = true
  }
  if (state.ledger) noteItemsRead(state.ledger, call.use, event)
  if (event.unsupported) {
    const verb = event.unsupported.length > 1 ? 'are' : 'is'
    const text = `${someOf(event.unsupported, 5)} ${verb} in nothing that the model read: ${clip(describeCall(call.use, 'done'), 160)}`
    raiseFlag(state, 'unsupported_value', step, text)
  }
  const isCounted = openCalls(loop).length === 0 && countStep(loop.streaks, step, loop.calls)
  if (isCounted && loop.streaks.repeats.length === 2)
    flagCall(
      state,
      'repeat',
      call,
      `the same as step ${loop.streaks.repeats[0]}, with nothing new in between.`,
    )
}

function noteItemsRead(ledger: Ledger, use: Call, event: EventOf<'call.finished'>): void {
  const { outcome, shown, mayHaveRead = [], loop } = event
  const isReading = outcome === 'ok' && (use.traits.gives === 'file' || use.traits.gives === 'reading')
  // The logs of 0.1.0 say only what the model asked for.
  const paths = shown?.map(({ path }) => path) ?? [fileShownBy(use) ?? '']
  const names = mayHaveRead !== 'any' ? mayHaveRead : loop ? [loop] : []
  for (const item of [
    ...(isReading ? paths : []).map((path) => ledger.byPath.get(path)),
    ...names.map((name) => ledger.byName.get(name)),
  ])
    if (item) item.wasRead = true
  if (mayHaveRead === 'any' && !loop) ledger.mayAllBeRead = true
}

export function flagCall(state: RunState, kind: FlagKind, { step, use }: CallState, text: string): Flag {
  return raiseFlag(state, kind, step, `${clip(describeCall(use), 120)}: ${clip(text, 200)}`)
}

function takeReport(state: RunState, loop: LoopState, report: Report, step: number): void {
  if (report.kind === 'blocked') {
    loop.blocked = { why: report.why, step }
    state.needs = report.needs ?? null
    return
  }
  if (report.kind === 'recorded') {
    if (state.ledger) markRecorded(state.ledger, report.item, report.values, step)
  } else if (state.ledger) markUnknown(state.ledger, report.item, report.why, step)
  else state.unknown.set(report.item, report.why)
  state.isChecked = false
}
