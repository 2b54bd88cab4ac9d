// The model's "done" is a claim. Only the task's checks can make it a fact.
import { itemsInWords, someOf } from '../../shared/views/account.ts'
import type { Ending } from '../../shared/log/endings.ts'
import { clip, formatSteps, plural } from '../../shared/text/format.ts'
import type { LoopState } from '../../shared/log/loop-state.ts'
import { loopOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { CheckResult } from '../../shared/task/checks.ts'
import { hasChecks } from '../../shared/task/task.ts'
import { roomForSummary } from '../guards/compaction.ts'
import { MAX_FAILED_CLAIMS, WRAP_UP_STEPS } from '../guards/stop-rules.ts'
import { failedIn, isPassing, runChecks } from './check-round.ts'
import type { Loop } from './ports.ts'
import { checksFailed, wrapUpText } from './prompt.ts'

export function blockedEnding({ blocked }: LoopState): Ending | undefined {
  if (!blocked) return undefined
  const detail = `The model says that it cannot go on: ${clip(blocked.why, 1000)}`
  return { reason: 'blocked', detail, steps: [blocked.step] }
}

/** Returns the ending, or nothing if the model is to go on. */
export async function judgeClaim(loop: Loop): Promise<Ending | undefined> {
  const { state } = loop.journal
  if (!hasChecks(state.start.task)) return answered(state)
  if (await check(loop, true)) return verified(state)
  if (state.failedClaims.length < MAX_FAILED_CLAIMS) return undefined
  const failed = failedIn(state.checks?.results).map(({ title }) => title)
  return {
    reason: 'check_failed',
    detail: `The model said it was done three times (${formatSteps(state.failedClaims)}), but this does not hold: ${someOf(failed)}.`,
    steps: state.failedClaims,
  }
}

/**
 * Once every item is accounted for, checks run unasked, and again after each change until they pass. Then the
 * model gets a few steps and no more, which ends endless tidying without cutting off what it left for last.
 */
export async function judgeItems(loop: Loop): Promise<Ending | undefined> {
  const { state } = loop.journal
  const conversation = loopOf(state, loop.name)
  const isWrappingUp = conversation.wrapUpFrom !== undefined
  if (state.ledger?.counts.left !== 0 || conversation.hasUnheardNote || state.isFollowingUp) return undefined
  if (isWrappingUp && !isWrapUpOver(conversation)) return undefined
  if (!(state.isChecked ? isPassing(state) : await check(loop, false))) return undefined
  if (isWrappingUp) return verified(state, 'the model had not finished when its last steps ran out')
  if (state.steps.length === 0 || state.ledger.rules.fields) return verified(state)
  startWrapUp(loop)
  return undefined
}

export function startWrapUp({ journal, name }: Loop): void {
  journal.record({ type: 'wrap-up.started', loop: name })
  journal.record({ type: 'nudge.added', loop: name, text: wrapUpText(name), topic: 'wrap-up' })
}

export const isWrapUpOver = (conversation: LoopState): boolean =>
  conversation.replies - (conversation.wrapUpFrom ?? Infinity) >= WRAP_UP_STEPS

/** Whether the checks pass. The model is told of any that fail. */
async function check(loop: Loop, claimed: boolean): Promise<boolean> {
  const results = await runChecks(loop, { claimed })
  const failed = failedIn(results)
  if (failed.length === 0) return results !== undefined
  const triesLeft = claimed ? MAX_FAILED_CLAIMS - loop.journal.state.failedClaims.length : undefined
  sendBack(loop, failed, triesLeft)
  return false
}

export function sendBack({ journal, name }: Loop, failed: CheckResult[], triesLeft?: number): void {
  const room = roomForSummary(journal.state, loopOf(journal.state, name))
  journal.record({
    type: 'nudge.added',
    loop: name,
    text: checksFailed(journal.state, failed, room, triesLeft),
  })
}

/** `caveat` says what cut the model short. */
export function verified({ ledger, start, baseline }: RunState, caveat?: string): Ending {
  const checks = start.task.done_when.length
  const hadPassed = !ledger && baseline?.length === checks && failedIn(baseline).length === 0
  const parts = [
    ledger && itemsInWords(ledger),
    checks > 0 && `${plural(checks, 'check')} passed`,
    hadPassed && 'as before the run began',
  ]
  const found = parts.filter(Boolean).join(', ')
  return { reason: 'verified', detail: `Checked by Nightdesk: ${found}${caveat ? `; ${caveat}` : ''}.` }
}

function answered({ blockedCalls }: RunState): Ending {
  const blocked =
    blockedCalls > 0
      ? `, but ${plural(blockedCalls, 'call was', 'calls were')} denied or refused on the way`
      : ''
  return { reason: 'answered', detail: `The model says it is done${blocked}; the task has no check.` }
}
