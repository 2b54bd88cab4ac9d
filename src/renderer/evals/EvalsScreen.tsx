import { useState } from 'react'
import { formatUsd, plural } from '../../shared/text/format.ts'
import { progressOf, spentOn } from '../../shared/views/scores.ts'
import { ScriptedTag } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { Screen } from '../components/layout.tsx'
import { Empty, Pending, Problem } from '../components/states.tsx'
import { formatWhen } from '../components/when.ts'
import { useAction } from '../data/queries.ts'
import { ChooseButton } from '../new-run/Chooser.tsx'
import { RateBar } from './charts.tsx'
import { refreshEvals, startSuite, useEvals } from './data.ts'
import { type EvalRun, bySuite, evalRoute, isScripted, resultsOf } from './history.ts'
import { RunSuiteDialog } from './RunSuite.tsx'
import { CaseBadge, EvalBadge } from './verdicts.tsx'
import { describeScore } from './wording.ts'
import './evals.css'

function SuiteCard({ latest }: { latest: EvalRun }) {
  const { ended, planned } = progressOf(latest)
  return (
    <section className="panel padded stack suite" aria-label={latest.name}>
      <div className="row">
        <h2 className="truncate">
          <a className="stretched" href={`#${evalRoute(latest.id)}`}>
            {latest.name}
          </a>
        </h2>
        <EvalBadge run={latest} />
        {isScripted(latest) && <ScriptedTag />}
        <span className="muted push truncate">
          {latest.status === 'running'
            ? `${ended} of ${plural(planned, 'trial')} ended`
            : `${plural(latest.number, 'run')}, last ${formatWhen(latest.startedAt)}`}{' '}
          · {formatUsd(spentOn(latest))}
        </span>
      </div>
      <p className="mono muted truncate">{latest.suite}</p>
      <ul className="suite-cases">
        {resultsOf(latest).map((result) => (
          <li key={result.record.name}>
            <span className="prose">{result.record.name}</span>
            <RateBar result={result} />
            <span>{describeScore(result.score)}</span>
            <CaseBadge result={result} />
          </li>
        ))}
      </ul>
    </section>
  )
}

export function EvalsScreen() {
  const { value: records, error } = useEvals()
  const starting = useAction()
  const [chosen, setChosen] = useState<string>()
  return (
    <Screen
      title="Evals"
      subtitle="How often does it work?"
      actions={
        <>
          <Button disabled={starting.busy} onClick={() => starting.run(() => startSuite())}>
            Run the example suite
          </Button>
          <ChooseButton primary disabled={starting.busy} kind="suite" onChoose={setChosen}>
            Run a suite…
          </ChooseButton>
        </>
      }
    >
      <Problem>{starting.error ?? (records && error)}</Problem>
      {chosen && <RunSuiteDialog path={chosen} onClose={() => setChosen(undefined)} />}
      {!records && <Pending error={error} retry={refreshEvals} />}
      {records?.length === 0 && (
        <Empty title="No suite has run yet">
          <p>One good run says little. A suite tries each task many times, on copies of its folder.</p>
          <p>The example suite needs no key. To make your own, open an ended run and save it as an eval.</p>
        </Empty>
      )}
      {bySuite(records ?? []).map(([latest]) => latest && <SuiteCard key={latest.suite} latest={latest} />)}
    </Screen>
  )
}
