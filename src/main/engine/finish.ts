// The model's "done" is a claim. Only the task's checks can make it a fact.
import { someOf } from '../../shared/views/account.ts'
import type { Ending } from '../../shared/log/endings.ts'
import type { CheckResult } from '../../shared/task/checks.ts'
import { clip, formatCount, formatSteps, plural } from '../../shared/text/format.ts'
import type { LoopState, RunState } from '../../shared/log/state.ts'
import { hasChecks } from '../../shared/task/task.ts'
import { trim } from '../guards/trim.ts'
import type { Loop, Ports } from './ports.ts'
import { checksFailed } from './prompt.ts'

export const MAX_FAILED_CLAIMS = 3
const MAX_DETAIL_BYTES = 8000

export function blockedEnding({ blocked }: LoopState): Ending | undefined {
  if (!blocked) return undefined
  const detail = `The model says that it cannot go on: ${clip(blocked.why, 1000)}`
  return { reason: 'blocked', detail, steps: [blocked.step] }
}

/** Checks run unasked when every item is accounted for, and again after each change from then on. */
export function isDueForChecks({ ledger, isChecked }: RunState, { hasUnheardNote }: LoopState): boolean {
  return ledger?.counts.left === 0 && !isChecked && !hasUnheardNote
}

/** Returns the ending, or nothing if the model is to go on. */
export async function judgeFinish(
  loop: Loop,
  { claimed }: { claimed: boolean },
): Promise<Ending | undefined> {
  const { journal, name } = loop
  const { state } = journal
  if (!hasChecks(state.start.task)) return answered(state)
  const failed = await runChecks(loop, claimed)
  if (!failed) return undefined
  if (failed.length === 0) return verified(state)

  journal.record({ type: 'nudge.added', loop: name, text: checksFailed(failed, claimed) })
  if (state.failedClaims.length < MAX_FAILED_CLAIMS) return undefined
  return {
    reason: 'check_failed',
    detail: `The model said it was done three times (${formatSteps(state.failedClaims)}), but this does not hold: ${someOf(failed.map(({ title }) => title))}.`,
    steps: state.failedClaims,
  }
}

/** Returns those that failed, or nothing if the run was ended meanwhile. */
export async function runChecks(ports: Ports, claimed: boolean): Promise<CheckResult[] | undefined> {
  const { journal, checks, snapshots, halter, redactor } = ports
  // The snapshot before shows the ledger what a person has changed, and a check's command can write too.
  const finishWatching = await snapshots.begin('folder', journal.state.steps.length || 1)
  journal.record({ type: 'checks.started' })
  const commands = await checks.runCommands(journal.state, halter.signal).catch(async (error: unknown) => {
    await finishWatching()
    throw error
  })
  const putBack = await finishWatching()
  const found = [...commands, ...tampering(putBack), ...(await checks.inspect(journal.state))]
  if (halter.ending) {
    journal.record({ type: 'checks.abandoned' })
    return undefined
  }

  const results: CheckResult[] = []
  for (const { title, ok, detail } of found) {
    const shown = trim(await redactor.redact(detail), MAX_DETAIL_BYTES)
    results.push({ title: await redactor.redact(title), ok, detail: shown })
  }
  journal.record({ type: 'checks.finished', claimed, results })
  return results.filter(({ ok }) => !ok)
}

/** The agent's own code runs during a check, and could write a protected file just in time to pass. */
function tampering(putBack: string[]): CheckResult[] {
  if (putBack.length === 0) return []
  const detail = `While the checks ran, ${someOf(putBack)} changed, and that has been put back.`
  return [{ title: 'Protected files stay as they are', ok: false, detail }]
}

export function verified({ ledger, start }: RunState): Ending {
  const checks = start.task.done_when.length
  const { total = 0, done = 0, unknown = 0 } = ledger?.counts ?? {}
  const parts = [
    ledger && `${formatCount(done)} of ${plural(total, 'item')} done`,
    unknown > 0 && `${formatCount(unknown)} reported unknown`,
    checks > 0 && `${plural(checks, 'check')} passed`,
  ]
  return { reason: 'verified', detail: `Checked by Nightdesk: ${parts.filter(Boolean).join(', ')}.` }
}

function answered({ blockedCalls }: RunState): Ending {
  const blocked =
    blockedCalls > 0
      ? `, but ${plural(blockedCalls, 'call was', 'calls were')} denied or refused on the way`
      : ''
  return { reason: 'answered', detail: `The model says it is done${blocked}; the task has no check.` }
}
