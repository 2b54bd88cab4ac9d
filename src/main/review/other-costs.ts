// The spending that belongs to no run in the morning report, so that its rows add up to its total.
import { iso, plural } from '../../shared/text/format.ts'
import { roundedUsd, sum } from '../../shared/text/numbers.ts'
import type { OtherCost } from '../../shared/views/report.ts'
import type { RunCard } from '../../shared/views/summary.ts'
import { type Spent, isCharge } from '../store/spend.ts'
import type { Store } from '../store/store.ts'

function rowOf(
  kind: OtherCost['kind'],
  name: string,
  parts: Spent[],
  route: string | null = null,
): OtherCost {
  return {
    kind,
    name,
    route,
    usd: roundedUsd(sum(parts.map(({ usd }) => usd))),
    at: iso(parts.reduce((latest, { at }) => Math.max(latest, at), 0)),
  }
}

/** `spent` is what the reported runs leave over, and `trials` are those that worked in the period. */
export function otherCosts({ log, evals }: Store, spent: Map<string, Spent>, trials: RunCard[]): OtherCost[] {
  const ofWhat = Map.groupBy(trials, ({ run }) => {
    const [start] = log.events(run)
    return start?.type === 'run.started' ? (start.trialOf ?? '') : ''
  })
  const partsOf = (cards: RunCard[]): Spent[] =>
    cards.map(({ run, at }) => spent.get(run) ?? { run, usd: 0, at })
  const rows: OtherCost[] = []
  const drilled: RunCard[] = []
  for (const [id, cards] of ofWhat) {
    const record = evals.get(id)
    const name = `Eval: ${record?.name ?? 'deleted'} (${plural(cards.length, 'trial')})`
    if (!record && cards.every(({ simulated }) => simulated)) drilled.push(...cards)
    else rows.push(rowOf('eval', name, partsOf(cards), record ? `/evals/${id}` : null))
  }
  if (drilled.length > 0) rows.push(rowOf('drills', 'Drills', partsOf(drilled), '/tasks'))
  const known = new Set(trials.map(({ run }) => run))
  const { tests, deleted } = Object.groupBy(
    [...spent.values()].filter(({ run }) => !known.has(run)),
    ({ run }) => (isCharge(run) ? 'tests' : 'deleted'),
  )
  if (tests) rows.push(rowOf('model_tests', 'Tests of a model', tests, '/settings'))
  if (deleted) rows.push(rowOf('deleted', plural(deleted.length, 'deleted run'), deleted))
  return rows
}
