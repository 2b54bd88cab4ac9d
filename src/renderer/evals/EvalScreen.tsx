import { Square } from 'lucide-react'
import { useState } from 'react'
import { formatCount, formatUsd } from '../../shared/text/format.ts'
import { progressOf, spentOn } from '../../shared/views/scores.ts'
import { Button } from '../components/Button.tsx'
import { ConfirmDialog } from '../components/Dialog.tsx'
import { Meter } from '../components/Meters.tsx'
import { Screen } from '../components/layout.tsx'
import { Empty, Pending, Problem, Warning } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { type Action, useAction } from '../data/queries.ts'
import { navigate } from '../data/route.ts'
import { CaseCard, ComparedCase } from './CaseCard.tsx'
import { Contenders } from './Contenders.tsx'
import { refreshEvals, useEvals } from './data.ts'
import { type EvalRun, bySuite, evalRoute, isScripted, labelOf, resultsOf } from './history.ts'
import { RunSuiteDialog } from './RunSuite.tsx'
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

function DeleteDialog({ run, onClose }: { run: EvalRun; onClose: () => void }) {
  async function remove(): Promise<void> {
    await call('deleteEval', { id: run.id })
    refreshEvals()
    navigate('/evals')
  }
  return (
    <ConfirmDialog
      title={`Delete run ${run.number} of ${run.name}?`}
      verb="Delete the eval run"
      job={remove}
      onClose={onClose}
    >
      <p>Its scores and its trials are deleted for good. The suite’s file and its other runs stay.</p>
    </ConfirmDialog>
  )
}

function EvalActions({ run, action }: { run: EvalRun; action: Action }) {
  const [deleting, setDeleting] = useState(false)
  const [starting, setStarting] = useState(false)
  const stop = (): void => action.run(() => call('stopEval', { id: run.id }).then(refreshEvals))
  // The keys keep the focus from passing from Stop to a button that spends money.
  if (run.status === 'running')
    return (
      <Button key="stop" tone="red" disabled={action.busy} onClick={stop}>
        <Square /> Stop
      </Button>
    )
  return (
    <>
      <Button key="again" primary onClick={() => setStarting(true)}>
        Run again…
      </Button>
      {starting && <RunSuiteDialog path={run.suite} onClose={() => setStarting(false)} />}
      <Button onClick={() => setDeleting(true)}>Delete…</Button>
      {deleting && <DeleteDialog run={run} onClose={() => setDeleting(false)} />}
    </>
  )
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
      actions={<EvalActions key={run.id} run={run} action={action} />}
    >
      <Problem>{action.error ?? error}</Problem>
      <Problem>{run.problem}</Problem>
      {run.status === 'interrupted' && (
        <Warning>Nightdesk closed while this ran. The trials that had not ended were cut off.</Warning>
      )}
      <Controls {...choice} />
      {!choice.against && <Contenders run={run} />}
      <Cases {...choice} />
    </Screen>
  )
}
