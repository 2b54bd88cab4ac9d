// Stored evals, whichever process runs them.
import { Refusal } from '../../shared/text/errors.ts'
import type { EvalRecord } from '../../shared/task/evals.ts'
import { trialsOf } from '../../shared/views/scores.ts'
import type { Host } from '../runs/host.ts'
import { deleteRuns } from '../maintenance/storage.ts'

export function cutOffUnfinished(record: EvalRecord): void {
  for (const trial of trialsOf(record))
    if (trial.outcome === 'waiting' || trial.outcome === 'running') trial.outcome = 'cut_off'
}

/** One whose process has gone reads as interrupted. */
export function readEval({ store, reader }: Host, id: string): EvalRecord | undefined {
  // Asked first, since an eval saves its end before it lets go.
  const isAlive = store.leases.isHeld(id)
  const record = store.evals.get(id)
  if (record?.status !== 'running' || isAlive) return record
  for (const trial of trialsOf(record))
    if (trial.outcome === 'running' && trial.run && store.runs.has(trial.run))
      trial.usd = reader.state(trial.run).spent.usd
  cutOffUnfinished(record)
  return { ...record, status: 'interrupted' }
}

/** Newest first. */
export const listEvals = (host: Host): EvalRecord[] =>
  host.store.evals.ids().flatMap((id) => readEval(host, id) ?? [])

function requireEval(host: Host, id: string): EvalRecord {
  const record = readEval(host, id)
  if (!record) throw new Refusal(`There is no eval "${id}". It may have been deleted.`)
  return record
}

export function stopEval(host: Host, id: string): void {
  if (requireEval(host, id).status !== 'running') throw new Refusal('This eval has already ended.')
  const held = host.evals.get(id)
  if (held) held.stop()
  else host.store.evals.askToStop(id)
}

export async function deleteEval(host: Host, id: string): Promise<void> {
  const record = requireEval(host, id)
  if (record.status === 'running') throw new Refusal('This eval is still going. Stop it first.')
  const { evals, runs, leases } = host.store
  await deleteRuns(
    host,
    trialsOf(record).flatMap(({ run }) => (run && runs.has(run) ? [run] : [])),
  )
  evals.remove(id)
  leases.forget(id)
}
