import { formatCount, formatUsd } from '../../shared/text/format.ts'
import { progressOf, spentOn } from '../../shared/views/scores.ts'
import { Meter } from '../components/Meters.tsx'
import { Screen } from '../components/layout.tsx'
import { Empty, Pending, Problem, Warning } from '../components/states.tsx'
import { useAction } from '../data/queries.ts'
import { navigate } from '../data/route.ts'
import { CaseCard, ComparedCase } from './CaseCard.tsx'
import { refreshEvals, useEvals } from './data.ts'
import { EvalActions } from './EvalActions.tsx'
import { type EvalRun, bySuite, evalRoute, isScripted, labelOf, resultsOf } from './history.ts'
import { EvalBadge } from './verdicts.tsx'
import './evals.css'

interface Choice {
  run: EvalRun
  against: EvalRun | undefined
  /** All of the suite's. */
  runs: EvalRun[]
}

const optionOf = (run: EvalRun) => (
  <option key={run.id} value={run.id}>
    {labelOf(run)}
  </option>
)

function Controls({ run, against, runs }: Choice) {
  const { ended, planned } = progressOf(run)
  return (
    <div className="panel padded row wrap eval-controls">
      <label className="row">
        Show
        <select
          className="input"
          value={run.id}
          onChange={({ target }) => navigate(evalRoute(target.value, against?.id))}
        >
          {runs.map(optionOf)}
        </select>
      </label>
      {runs.length > 1 && (
        <label className="row">
          Compare with
          <select
            className="input"
            value={against?.id ?? ''}
            onChange={({ target }) => navigate(evalRoute(run.id, target.value))}
          >
            <option value="">Nothing</option>
            {runs.filter((other) => other !== run).map(optionOf)}
          </select>
        </label>
      )}
      <div className="meters">
        <Meter label="Trials ended" value={ended} limit={planned} format={formatCount} aside={0} />
        <Meter
          label="Spend"
          value={spentOn(run)}
          limit={run.capUsd}
          format={formatUsd}
          note={isScripted(run) && 'simulated'}
        />
      </div>
    </div>
  )
}

function Cases({ run, against, runs }: Choice) {
  if (!against)
    return resultsOf(run).map((result) => <CaseCard key={result.record.name} result={result} runs={runs} />)
  const pair = [run, against].toSorted((a, b) => a.number - b.number)
  const names = new Set([...run.cases, ...against.cases].map(({ name }) => name))
  return [...names].map((name) => <ComparedCase key={name} name={name} pair={pair} />)
}

export function EvalScreen({ id, againstId }: { id: string; againstId: string | null }) {
  const { value: records, error } = useEvals()
  const action = useAction()
  if (!records) return <Pending error={error} retry={refreshEvals} />
  const runs = bySuite(records).find((suite) => suite.some((one) => one.id === id))
  const run = runs?.find((one) => one.id === id)
  if (!runs || !run)
    return (
      <Empty title="There is no such eval run">
        <Problem>{error}</Problem>
        <p>It was deleted, or none of its trials could start.</p>
        <a href="#/evals">Back to Evals</a>
      </Empty>
    )
  const choice = { run, runs, against: runs.find((one) => one.id === againstId && one !== run) }
  return (
    <Screen
      title={run.name}
      labels={<EvalBadge run={run} />}
      subtitle={
        <span className="mono" title={run.suite}>
          {run.suite}
        </span>
      }
      actions={<EvalActions run={run} action={action} />}
    >
      <Problem>{action.error ?? error}</Problem>
      <Problem>{run.problem}</Problem>
      {run.status === 'interrupted' && (
        <Warning>Nightdesk closed while this ran. The trials that had not ended were cut off.</Warning>
      )}
      <Controls {...choice} />
      <Cases {...choice} />
    </Screen>
  )
}
