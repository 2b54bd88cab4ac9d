// Runs the task's checks once, and records how they stand.
import { someOf } from '../../shared/views/account.ts'
import type { Occasion } from '../../shared/log/events.ts'
import { latestStepOf } from '../../shared/log/files.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { CheckResult } from '../../shared/task/checks.ts'
import { trim } from '../guards/trim.ts'
import type { Ports } from './ports.ts'
import { renewServers } from './stale-servers.ts'

const MAX_DETAIL_BYTES = 8000

export interface Round {
  claimed?: boolean
  occasion?: Occasion
  /** The item whose own loop asks. It is not told of the others. */
  loop?: string
}

export const failedIn = (results: readonly CheckResult[] = []): CheckResult[] =>
  results.filter(({ ok }) => !ok)

/** Whether the latest round passed, with nothing changed since. */
export const isPassing = ({ isChecked, checks }: RunState): boolean =>
  isChecked && failedIn(checks?.results).length === 0

/** Returns nothing if the run was ended meanwhile. */
export async function runChecks(ports: Ports, round: Round = {}): Promise<CheckResult[] | undefined> {
  const { journal, checks, snapshots, halter, redactor } = ports
  const renewal = await renewServers(ports, round.loop)
  // The snapshot before shows the ledger what a person has changed, and a check's command can write too.
  const finishWatching = await snapshots.begin('folder', latestStepOf(journal.state))
  journal.record({ type: 'checks.started' })
  snapshots.takeTouched()
  const commands = await checks.runCommands(journal.state, halter.signal).catch(async (error: unknown) => {
    await finishWatching()
    throw error
  })
  const putBack = await finishWatching()
  const faults = [...renewal.failures, ...tampering(putBack, snapshots.takeTouched())]
  const found = [...commands, ...faults, ...(await inspect(ports, round))]
  if (halter.ending) {
    journal.record({ type: 'checks.abandoned' })
    return undefined
  }
  if (faults.length === 0 && renewal.hasMissedOne()) {
    journal.record({ type: 'checks.abandoned' })
    return runChecks(ports, round)
  }

  const results: CheckResult[] = []
  for (const { title, ok, detail } of found)
    results.push({ title: await redactor.redact(title), ok, detail: await redactor.redact(detail) })
  const trimmed = results.map((result) => ({ ...result, detail: trim(result.detail, MAX_DETAIL_BYTES) }))
  journal.record({ type: 'checks.finished', claimed: false, ...round, results: trimmed })
  // A call's result is kept whole for read_output, and the failure may be in the middle of it.
  return round.occasion === 'asked' ? results : trimmed
}

async function inspect(
  { journal: { state }, checks }: Ports,
  { occasion, loop }: Round,
): Promise<CheckResult[]> {
  if (occasion === 'start') return []
  const item = loop === undefined ? undefined : state.ledger?.byName.get(loop)
  if (!item) return checks.inspect(state)
  const failed = await checks.inspectItem(state, item)
  return failed ? [failed] : []
}

/** The agent's own code runs during a check, and could write a protected file just in time to pass. */
function tampering(putBack: string[], touched: string[]): CheckResult[] {
  if (putBack.length + touched.length === 0) return []
  const detail =
    putBack.length > 0
      ? `While the checks ran, ${someOf(putBack)} changed, and that has been put back.`
      : `While the checks ran beside a background command, ${someOf(touched)} was made, replaced or removed.`
  return [{ title: 'Protected files stay as they are', ok: false, detail }]
}
