// The one place where events become state: the engine, the live view and replay all come through here.
// It depends on nothing but its arguments. It updates the state in place, since copying it for every
// event would make opening a long run quadratic.
import { followBackground, noteTold } from './background.ts'
import { addReply, dropPictures, noteText, openLoop, releaseTexts, shorten } from './context.ts'
import { followReview, markOpenFlags } from './corrections.ts'
import type { Cost, EventOf, RunEvent } from './events.ts'
import { flagSpending } from './flags.ts'
import { takeHostAsked } from './hosts.ts'
import { type Usage, inputTokensOf, textOf } from './messages.ts'
import {
  callOf,
  decideApproval,
  finishCall,
  flagCall,
  putOffDeadlines,
  requestApproval,
} from './reduce-calls.ts'
import { versionKey } from './kept.ts'
import { finishApply, recordChanges } from './reduce-files.ts'
import { followUp, moveFolder, reload } from './reduce-reload.ts'
import { resume, startFork } from './reduce-restarts.ts'
import { afterSleep, outageOf } from '../views/outage.ts'
import { takeSecondRead } from './second-reads.ts'
import { endSetup, startSetup } from './setup.ts'
import { initialState, setWindow } from './initial-state.ts'
import { type LoopState, MAIN_LOOP, SIDE_LOOP } from './loop-state.ts'
import { type StepMark, markStep } from './marks.ts'
import { inBackground, loopOf, openCalls } from './selectors.ts'
import type { RunState } from './state.ts'
import { followChecks, followCorrection, takeChecks } from './reduce-values.ts'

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
    case 'loop.ended':
      return endLoop(state, event)
    case 'context.compacted':
    case 'context.folded': {
      const loop = loopOf(state, event.loop)
      if ('cost' in event) settle(state, loop, event.cost, event.usage)
      shorten(state, loop, event)
      return releaseTexts(loop)
    }
    case 'window.learnt':
      return setWindow(state, event.tokens)
    case 'attempt.started':
      Object.assign(loopOf(state, event.loop), { reserved: event.reserved, askedSeq: event.seq })
      return
    case 'setup.started':
      return startSetup(state)
    case 'setup.ended':
      return endSetup(state, event)
    case 'setup.ran':
    case 'request.refused':
    case 'time.worked':
      return
    case 'machine.slept':
      state.sleptMs += event.ms
      putOffDeadlines(state, event.at, event.ms)
      state.outage &&= afterSleep(state.outage, event)
      return
    case 'attempt.failed':
    case 'probe.answered':
      settle(state, loopOf(state, event.loop), event.cost, event.usage)
      if (event.type === 'attempt.failed') state.outage = outageOf(event)
      return releaseTexts(loopOf(state, event.loop))
    case 'reply.received':
      return receiveReply(state, event)
    case 'approval.requested':
      return requestApproval(state, event)
    case 'approval.decided':
      return decideApproval(state, event)
    case 'call.started':
      Object.assign(callOf(state, event), { started: true, watch: event.watch })
      return
    case 'guest.started':
    case 'background.started':
    case 'background.printed':
    case 'background.restarted':
    case 'background.ended':
      return followBackground(state, event)
    case 'host.asked':
      return takeHostAsked(state, event)
    case 'request.sent':
      state.traffic.set(event.entry, {
        requests: (state.traffic.get(event.entry)?.requests ?? 0) + 1,
        lastAt: event.at,
      })
      return
    case 'call.finished':
      return finishCall(state, event)
    case 'values.checked':
      return takeChecks(state, event)
    case 'second-read.received':
      settle(state, loopOf(state, event.loop), event.cost, event.usage)
      releaseTexts(loopOf(state, event.loop))
      return takeSecondRead(state, event.item, { values: event.values })
    case 'second-read.failed':
      return takeSecondRead(state, event.item, { why: event.why })
    case 'wrap-up.started':
      loopOf(state, event.loop).wrapUpFrom = loopOf(state, event.loop).replies
      return
    case 'nudge.added':
      if (event.topic) loopOf(state, event.loop).topics.add(event.topic)
      if (event.topic) noteTold(state, event.topic)
      loopOf(state, event.loop).heldTexts.push(event.text)
      return releaseTexts(loopOf(state, event.loop))
    case 'note.added':
      state.notes.push(event.text)
      state.noteSeqs.push(event.seq)
      if (state.restartedAfter === state.steps.length) followUp(state)
      for (const loop of state.loops.values()) {
        loop.heldTexts.push(noteText(event.text))
        loop.hasUnheardNote = true
        delete loop.wrapUpFrom
        releaseTexts(loop)
      }
      return
    case 'pictures.dropped':
      return dropPictures(loopOf(state, event.loop), event.keep)
    case 'files.changed':
      recordChanges(state, event)
      return followChecks(state, event)
    case 'staging.started':
      state.staging = { folder: event.folder, firstChange: state.changes.length }
      return
    case 'restore.started':
      state.restoring = { purpose: event.purpose, changes: event.changes }
      for (const change of event.changes)
        state.intended.push({
          ...change,
          by: event.purpose === 'apply' ? 'run' : 'undo',
          step: state.steps.length,
        })
      return
    case 'staging.applied':
      return finishApply(state, event)
    case 'version.restored':
      state.restored.add(versionKey(event.version))
      return
    case 'correction.started':
    case 'correction.abandoned':
      return followReview(state, event)
    case 'item.accepted':
      followReview(state, event)
      return markOpenFlags(state)
    case 'item.corrected':
      followReview(state, event)
      followCorrection(state, event)
      return markOpenFlags(state)
    case 'checks.started':
    case 'checks.abandoned':
      state.isChecking = event.type === 'checks.started'
      if (state.isChecking)
        state.round = { firstChange: state.changes.length, hadBackground: inBackground(state).length > 0 }
      return
    case 'checks.finished':
      return finishChecks(state, event)
    case 'doubts.found':
      state.doubts = event.doubts
      state.flags.push(...event.doubts)
      for (const { step } of event.doubts) markStep(state, step, 'flagged')
      return
    case 'task.reloaded':
      return reload(state, event)
    case 'folder.moved':
      return moveFolder(state, event)
    case 'run.resumed':
      putOffDeadlines(state, event.at, Infinity)
      // A note that came too late is taken up like one that comes with the resume.
      if ((state.noteSeqs.at(-1) ?? 0) > (state.steps.at(-1)?.askedSeq ?? 0)) followUp(state)
      return resume(state, event)
    case 'run.forked':
      return startFork(state, event)
    case 'run.ended':
      return endRun(state, event)
    case 'branch.made':
      return
    default:
      event satisfies never
  }
}

function add(total: Cost, cost: Cost): void {
  total.tokens += cost.tokens
  total.usd += cost.usd
}

function settle(state: RunState, loop: LoopState, cost: Cost, usage?: Usage): void {
  delete loop.reserved
  state.outage = null
  add(state.spent, cost)
  if (!usage || inputTokensOf(usage) === 0) return add(state.unconfirmed, cost)
  state.inputTokens += inputTokensOf(usage)
  state.cachedTokens += usage.cacheRead
}

function receiveReply(state: RunState, event: EventOf<'reply.received'>): void {
  const loop = loopOf(state, event.loop)
  settle(state, loop, event.cost, event.usage)
  state.hasProviderAnswered = true
  addReply(state, loop, event)
  releaseTexts(loop)
  // A guest's title may come after its last word.
  const isAside = event.loop?.startsWith(SIDE_LOOP) && loopOf(state).replies > 0
  if (!isAside) state.answer = loop.calls.length === 0 ? textOf(event.content).trim() || null : null
  const mark: StepMark = {
    step: event.step,
    loop: event.loop ?? MAIN_LOOP,
    kind: loop.calls.length === 0 ? 'said' : 'read',
    called: loop.calls.length > 0,
    at: event.at,
    usd: event.cost.usd,
    totalUsd: state.spent.usd,
    context: inputTokensOf(event.usage),
    cached: event.usage.cacheRead,
    compacted: loop.isJustCompacted,
    askedSeq: loop.askedSeq ?? event.seq,
    lastSeq: event.seq,
  }
  state.steps.push(mark)
  flagSpending(state, mark, loop.replies === 1)
  delete loop.isJustCompacted
}

function endRun(state: RunState, { reason, detail, steps, sharedCap, at }: EventOf<'run.ended'>): void {
  // A reservation that is still open belongs to an attempt that may have been billed in full.
  for (const loop of state.loops.values()) if (loop.reserved) settle(state, loop, loop.reserved)
  for (const call of [...state.loops.values()].flatMap(openCalls))
    if (call.started) flagCall(state, 'outcome_unknown', call, 'It started and never reported back.')
  if (reason === 'verified') state.isFollowingUp = false
  state.outage = null
  state.ending = { reason, detail, steps, sharedCap, at }
}

/** Its conversation is let go, so that memory does not grow with the items. The log still has it. */
function endLoop(state: RunState, { loop, setAside, wasCutShort }: EventOf<'loop.ended'>): void {
  const { ledger, steps, workedMs } = state
  const { startedMs } = loopOf(state, loop)
  state.loops.delete(loop)
  const item = ledger?.byName.get(loop)
  if (!ledger || !item) return
  ledger.loops = { ended: ledger.loops.ended + 1, workedMs: ledger.loops.workedMs + workedMs - startedMs }
  ledger.setAsideInARow = setAside ? [...ledger.setAsideInARow, item] : []
  Object.assign(item, { setAside, wasCutShort })
  if (setAside) item.step = steps.findLast((mark) => mark.loop === loop)?.step
}

function finishChecks(
  state: RunState,
  { loop, claimed, occasion, results }: EventOf<'checks.finished'>,
): void {
  const step = state.steps.length
  state.isChecking = false
  if (occasion === 'start') state.baseline = results
  // What one item's loop asks for leaves out the other items.
  if (occasion === 'start' || loop) return
  state.checks = { step, claimed, occasion, results }
  state.isChecked = true
  if (claimed && results.some(({ ok }) => !ok)) state.failedClaims.push(step)
}
