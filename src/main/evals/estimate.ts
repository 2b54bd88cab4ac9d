// What a suite will cost, before any of it is spent.
import type { Settings } from '../../shared/task/settings.ts'
import { BUILT_IN_AGENT, agentKindOf } from '../../shared/task/agent.ts'
import type { CaseRecord } from '../../shared/task/evals.ts'
import { isFree, isScripted, readersOf } from '../../shared/task/task.ts'
import { sum } from '../../shared/text/numbers.ts'
import type { EvalCost } from '../../shared/views/eval-cost.ts'
import { scoreOf } from '../../shared/views/scores.ts'
import { tariffFor } from '../models/prices.ts'
import { ceilingsFor } from '../runs/ceilings.ts'
import type { Host } from '../runs/host.ts'
import type { Costing } from './allowance.ts'
import { listEvals } from './records.ts'
import type { LoadedSuite } from './suite-file.ts'

type Wanted = LoadedSuite['cases'][number]

export interface Estimate {
  cases: { wanted: Wanted; costing: Costing }[]
  cost: EvalCost
}

/** The mean of the latest eval that scored the case with this agent and model, else what the suite says. */
function likelyUsdOf(
  { name, job: { task }, likely_usd: stated }: Wanted,
  earlier: CaseRecord[],
): number | null {
  const measured = earlier
    .filter((one) => one.name === name && one.model === task.model)
    .filter(({ agent = BUILT_IN_AGENT }) => agent === agentKindOf(task))
    .map((one) => scoreOf(one, 0).meanUsd)
    .find((usd) => usd !== null)
  return measured ?? stated ?? null
}

/** Refuses a model that has no price. */
export function estimateSuite(host: Host, suite: LoadedSuite, settings: Settings): Estimate {
  const earlier = listEvals(host).flatMap((record) => (record.suite === suite.file ? record.cases : []))
  const cases = suite.cases.map((wanted) => {
    const { task } = wanted.job
    const tariffs = [task, ...readersOf(task)].map((reader) => tariffFor(reader, settings))
    const mostUsd = tariffs.every(isFree) ? 0 : task.limits.usd
    const likelyUsd = mostUsd === 0 ? 0 : likelyUsdOf(wanted, earlier)
    const ceilings = ceilingsFor(host, wanted.job, settings)
    const costing = {
      mostUsd,
      likelyUsd: likelyUsd === null ? null : Math.min(mostUsd, likelyUsd),
      ceilings: () => ceilings.read(),
    }
    return { wanted, costing }
  })

  const paid = cases.filter(({ wanted }) => !isScripted(wanted.job.task)).map(({ costing }) => costing)
  const inAll = (usdOf: (costing: Costing) => number): number => suite.trials * sum(paid.map(usdOf))
  const [daily] = paid[0]?.ceilings() ?? []
  const cost = {
    name: suite.name,
    cases: cases.length,
    trials: suite.trials,
    capUsd: suite.usd,
    likelyUsd: paid.some(({ likelyUsd }) => likelyUsd === null)
      ? null
      : inAll(({ likelyUsd }) => likelyUsd ?? 0),
    limitsUsd: inAll(({ mostUsd }) => mostUsd),
    leftTodayUsd: daily ? Math.max(0, daily.leftUsd) : null,
  }
  return { cases, cost }
}
