import type { ReactNode } from 'react'
import { plural } from '../../shared/text/format.ts'
import { percent } from '../../shared/views/scores.ts'
import { GuestTag, ScriptedTag } from '../components/Badge.tsx'
import { Caution } from '../components/states.tsx'
import { HistoryChart, RateBar } from './charts.tsx'
import { type EvalRun, type Result, earlierThan, labelOf, resultIn } from './history.ts'
import { Reasons, Trials } from './Trials.tsx'
import { CaseBadge } from './verdicts.tsx'
import {
  describeCost,
  describeDifference,
  describeInterval,
  describeSetupChange,
  describeStreaks,
  describeTally,
  describeUncounted,
} from './wording.ts'
import { BUILT_IN_AGENT } from '../../shared/task/agent.ts'

function Scores({ result }: { result: Result }) {
  const { run, record, score } = result
  const uncounted = describeUncounted(score)
  return (
    <>
      <p className="row">
        {score.rate !== null && <span className="case-rate">{percent(score.rate)}</span>}
        <strong>{describeTally(score)}</strong>
        <span className="muted">{percent(run.minPassRate)} needed</span>
      </p>
      <RateBar result={result} />
      {score.rate !== null && (
        <p>
          The true rate is likely {describeInterval(score.interval)} (95% Wilson interval).{' '}
          {describeStreaks(score)} {describeCost(score, record.simulated)}
        </p>
      )}
      {uncounted && <p>{uncounted}</p>}
      <Trials key={run.id} trials={record.trials} />
      <Reasons trials={record.trials} />
      <details className="muted case-setup">
        <summary>
          {record.simulated ? 'Scripted replies' : record.model} · prompt version {record.promptVersion} ·{' '}
          {record.agent === 'command' ? 'its own tools' : plural(record.tools.length, 'tool')}
        </summary>
        <p className="mono">Task: {record.task}</p>
        <p className="mono">Agent: {record.agent ?? BUILT_IN_AGENT}</p>
        <p className="mono">Model: {record.model}</p>
        <p className="mono">
          Tools:{' '}
          {record.tools.join(', ') || (record.agent === 'command' ? 'its own' : 'known once a trial starts')}
        </p>
      </details>
    </>
  )
}

function Card({ name, result, children }: { name: string; result?: Result; children: ReactNode }) {
  return (
    <section className="panel padded stack case" aria-label={name}>
      <div className="row">
        <h2 className="truncate" title={name}>
          {name}
        </h2>
        {result && <CaseBadge result={result} />}
        {result?.record.simulated && <ScriptedTag />}
        {result?.record.agent && !result.record.compared && <GuestTag agent={result.record.agent} />}
      </div>
      {children}
    </section>
  )
}

function SetupChange({ before, after }: { before: Result | undefined; after: Result | undefined }) {
  const change = before && after && describeSetupChange(before.record, after.record)
  return (
    change && <Caution>{`Since run ${before.run.number}, ${change}. The two are not like for like.`}</Caution>
  )
}

/** `runs` are all of the suite's, newest first. */
export function CaseCard({ result, runs }: { result: Result; runs: EvalRun[] }) {
  const { name } = result.record
  const history = runs.flatMap((run) => resultIn(run, name) ?? []).toReversed()
  return (
    <Card name={name} result={result}>
      <SetupChange before={earlierThan(result, history)} after={result} />
      <div className="case-columns">
        <div className="stack">
          <Scores result={result} />
        </div>
        <HistoryChart history={history} shown={result} />
      </div>
    </Card>
  )
}

/** `pair` is the older run, then the newer. */
export function ComparedCase({ name, pair }: { name: string; pair: EvalRun[] }) {
  const results = pair.map((run) => resultIn(run, name))
  const [before, after] = results
  return (
    <Card name={name}>
      {before && after && <strong>{describeDifference(before.score, after.score)}</strong>}
      <SetupChange before={before} after={after} />
      <div className="case-columns paired">
        {pair.map((run, index) => {
          const result = results[index]
          return (
            <div key={run.id} className="stack">
              <div className="row">
                <h3 className="caption">{labelOf(run)}</h3>
                {result && <CaseBadge result={result} />}
              </div>
              {result ? <Scores result={result} /> : <p className="muted">That run had no such case.</p>}
            </div>
          )
        })}
      </div>
    </Card>
  )
}
