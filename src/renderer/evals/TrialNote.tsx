import { Label } from '../components/Badge.tsx'
import { Exact } from '../components/Exact.tsx'
import { StepLink } from '../components/StepLink.tsx'
import { useEvals } from './data.ts'
import { evalRoute } from './history.ts'
import { OUTCOMES } from './verdicts.tsx'
import './evals.css'

/** On the Run screen of a trial. A drill's has no eval to show. */
export function TrialNote({ run, of, hasEnded }: { run: string; of: string; hasEnded: boolean }) {
  const record = useEvals().value?.find(({ id }) => id === of)
  const tried = record?.cases.find(({ trials }) => trials.some((trial) => trial.run === run))
  const place = tried?.trials.findIndex((trial) => trial.run === run) ?? 0
  const trial = tried?.trials[place]
  return (
    <section
      className="panel stack trial-note"
      aria-label="The trial"
      data-tone={trial ? OUTCOMES[trial.outcome].tone : 'plain'}
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- So that a keyboard can scroll it.
      tabIndex={0}
    >
      <p>
        {record && tried && trial ? (
          <>
            <Label {...OUTCOMES[trial.outcome]} /> Trial {place + 1} of “{tried.name}”, in{' '}
            <a href={`#${evalRoute(record.id)}`}>{record.name}</a>.
          </>
        ) : (
          'This is a trial of an eval or a drill.'
        )}{' '}
        <span className="muted">
          {hasEnded
            ? 'Its copy of the folder is gone, so there is nothing to resume, undo or apply.'
            : 'It works on a copy of the folder.'}
        </span>
      </p>
      {trial?.failures.map(({ title, detail, step }, index) => (
        <p key={index} className="prose">
          <strong>
            {trial.outcome === 'failed' && 'Expected: '}
            <Exact>{title}</Exact>
          </strong>
          {step ? (
            <>
              {' '}
              (<StepLink run={run} step={step} />)
            </>
          ) : null}
          . <Exact>{detail}</Exact>
        </p>
      ))}
    </section>
  )
}
