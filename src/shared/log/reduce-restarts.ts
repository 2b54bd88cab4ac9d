// The part of the reducer that takes a run up again: what a resume or a fork keeps, and what starts afresh.
import { releaseTexts } from './context.ts'
import type { EventOf } from './events.ts'
import { initialState, setWindow } from './initial-state.ts'
import { dropFlags } from './marks.ts'
import { inBackground } from './selectors.ts'
import type { RunState } from './state.ts'
import { freshStreaks } from './streaks.ts'
import { millisecondsOf } from '../text/units.ts'

const MOST_RESUMES = 3

/** Whether the service may resume it, as far as its log tells. */
export const asksForResume = ({ start, ending, serviceResumes }: RunState): boolean =>
  ending?.reason === 'interrupted' &&
  start.task.resume_interrupted &&
  !start.trialOf &&
  serviceResumes < MOST_RESUMES

/** The run is going again, from where it was. */
function goOn(state: RunState): void {
  Object.assign(state, {
    ending: null,
    needs: null,
    isChecked: false,
    isChecking: false,
    isHalfUndone: false,
  })
  const doubts = new Set(state.doubts)
  if (doubts.size > 0) dropFlags(state, (flag) => doubts.has(flag))
  state.doubts = []
  for (const loop of state.loops.values()) {
    delete loop.reserved
    releaseTexts(loop)
  }
}

/** A person has looked at the run, so what its breakers have counted no longer stands against it. */
function startAfresh(state: RunState): void {
  goOn(state)
  state.restartedAfter = state.steps.length
  state.boundaryTries = []
  state.remedies.clear()
  state.refusedHosts.clear()
  state.failedClaims = []
  state.renames.clear()
  // The server may have been given more room since.
  setWindow(state, state.start.window ?? null)
  // A run that was cut short among its first items still stops for a decision once they are through.
  if (state.tryFirst && (state.ledger?.loops.ended ?? 0) >= state.tryFirst) state.tryFirst = null
  if (state.ledger) state.ledger.setAsideInARow = []
  for (const loop of state.loops.values()) {
    loop.streaks = freshStreaks(loop.streaks.seen)
    delete loop.blocked
    delete loop.wrapUpFrom
  }
}

export function resume(state: RunState, { by, limits: { time, ...totals } }: EventOf<'run.resumed'>): void {
  state.limits = { ...state.limits, ...totals, ...(time && { timeMs: millisecondsOf(time) }) }
  if (by !== 'service') return startAfresh(state)
  state.serviceResumes += 1
  goOn(state)
}

export function startFork(state: RunState, { from, atStep, folder }: EventOf<'run.forked'>): void {
  const { spent, unconfirmed, inputTokens, cachedTokens, grants, traffic, limits } = initialState(state.start)
  Object.assign(state, { spent, unconfirmed, inputTokens, cachedTokens, grants, traffic, serviceResumes: 0 })
  state.limits = { ...limits, steps: limits.steps + state.steps.length }
  for (const mark of state.steps) mark.totalUsd = 0
  state.approvedReads.clear()
  for (const one of inBackground(state)) one.end = { how: 'It was left behind when the run was forked.' }
  state.fork = { from, atStep, folder }
  for (const loop of state.loops.values()) for (const call of loop.calls) delete call.approval
  startAfresh(state)
}
