// What is done after the loop has ended: the checks have the last word, and what they cannot see is flagged.
import { someOf } from '../../shared/views/account.ts'
import type { Ending, Reason } from '../../shared/log/endings.ts'
import { inBackground } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { hasChecks } from '../../shared/task/task.ts'
import { SECOND } from '../../shared/text/units.ts'
import { type Round, failedIn, runChecks } from './check-round.ts'
import { verified } from './finish.ts'
import type { Ports } from './ports.ts'
import { changedUnderServers } from './stale-servers.ts'

const LIMITS = new Set<Reason>(['step_limit', 'token_limit', 'spend_limit', 'time_limit'])
const BREAKERS = new Set<Reason>(['repeating', 'no_progress'])
/** Past the time limit, the checks get this share of it, and so long at least. */
const OVERTIME = { share: 0.1, leastMs: 5 * SECOND }

export async function close(ports: Ports, ending: Ending): Promise<Ending> {
  const { journal, checks, redactor } = ports
  const { state } = journal
  const isAccountedFor = state.ledger?.counts.left === 0
  const isDue = LIMITS.has(ending.reason) || (isAccountedFor && BREAKERS.has(ending.reason))
  const checked = isDue && hasChecks(state.start.task) ? await afterChecks(ports, ending) : ending
  const last = checked.reason === 'verified' ? await stillVerified(ports, checked) : checked
  await ports.background.end()
  if (last.reason === 'error') return last
  const doubts = await checks.doubts(state, last)
  for (const doubt of doubts) doubt.text = await redactor.redact(doubt.text)
  if (doubts.length > 0) journal.record({ type: 'doubts.found', doubts })
  return last
}

const withNews = (ending: Ending, news: string): Ending => ({
  ...ending,
  detail: `${ending.detail.replace(/\.$/, '')}; ${news}.`,
})

/**
 * A pass says nothing of what a background command wrote behind it. So the checks run again beside it, since they
 * may need it, and once more without it if it still changes more than its own bookkeeping.
 */
async function stillVerified(ports: Ports, ending: Ending): Promise<Ending> {
  const { journal, checks, background } = ports
  const { state } = journal
  const newsOf = (paths: string[]): string =>
    `${someOf(paths)} changed after the checks began, while a command ran in the background`
  async function objection(paths: string[], lead: string): Promise<Ending | undefined> {
    const results = await runLastChecks(ports, ending, {})
    const failed = failedIn(results).map(({ title }) => title)
    if (results && failed.length === 0) return undefined
    const found = results ? `this does not hold: ${someOf(failed)}` : 'they were cut short'
    return { reason: 'check_failed', detail: `The checks passed, but ${newsOf(paths)}. ${lead}, ${found}.` }
  }

  await background.catchUp()
  const early = await checks.changedSince(state)
  const first = [...new Set([...early.doubtful, ...early.ordinary, ...changedUnderServers(ports)])]
  const isRepeated = first.length > 0 && inBackground(state).length > 0
  const failure = isRepeated && (await objection(first, 'On a second run'))
  if (failure) return failure

  await background.end()
  const { ordinary, doubtful } = await checks.changedSince(state)
  const changed = [...doubtful, ...ordinary]
  if (changed.length === 0) return ending
  if (isRepeated && doubtful.length === 0 && failedIn(await checks.inspect(state)).length === 0)
    return withNews(ending, newsOf(changed))
  return (await objection(changed, 'With that stopped')) ?? ending
}

async function afterChecks(ports: Ports, ending: Ending): Promise<Ending> {
  const { state } = ports.journal
  await ports.background.catchUp()
  const results = state.isChecked
    ? state.checks?.results
    : await runLastChecks(ports, ending, { occasion: 'limit' })
  const saying = (news: string): Ending => withNews(ending, news)
  if (!results) return saying('the checks were cut short')
  const failed = failedIn(results).map(({ title }) => title)
  if (failed.length > 0) return saying(`this does not hold: ${someOf(failed)}`)
  return state.ledger && !state.isFollowingUp && !hasUnheardNote(state)
    ? verified(state, `the model had not finished (${ending.reason.replace('_', ' ')})`)
    : saying('the checks pass as the folder stands')
}

const hasUnheardNote = ({ loops }: RunState): boolean =>
  [...loops.values()].some((loop) => loop.hasUnheardNote)

async function runLastChecks(ports: Ports, ending: Ending, round: Round) {
  const { limits } = ports.journal.state
  const halter = ports.halter.afterwards()
  const overtimeMs = Math.max(OVERTIME.leastMs, limits.timeMs * OVERTIME.share)
  const leftMs = Math.max(0, limits.timeMs - ports.timer.read())
  const cancel = ports.clock.after(leftMs + overtimeMs, () => halter.halt(ending))
  return runChecks({ ...ports, halter }, round).finally(cancel)
}
