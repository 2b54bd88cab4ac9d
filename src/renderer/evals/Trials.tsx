import { useState } from 'react'
import type { Trial } from '../../shared/task/evals.ts'
import { clip, formatCount, plural } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Exact } from '../components/Exact.tsx'
import { runRoute } from '../data/route.ts'
import { OUTCOMES } from './verdicts.tsx'

const SHOWN_AT_FIRST = 50

function TrialLink({ trial: { run, outcome, failures }, number }: { trial: Trial; number: number }) {
  const { label, tone, Icon } = OUTCOMES[outcome]
  const step = failures.find((failure) => failure.step)?.step
  const name = `Trial ${number}: ${label}${step ? ` at step ${formatCount(step)}` : ''}`
  const content = (
    <>
      <Icon /> <span aria-hidden>{number}</span> <span className="unseen">{name}</span>
    </>
  )
  return run ? (
    <a className="badge" data-tone={tone} title={name} href={`#${runRoute(run, step)}`}>
      {content}
    </a>
  ) : (
    <span className="badge" data-tone={tone} title={name}>
      {content}
    </span>
  )
}

export function Trials({ trials }: { trials: Trial[] }) {
  const [showsAll, setShowsAll] = useState(false)
  const shown = showsAll ? trials : trials.slice(0, SHOWN_AT_FIRST)
  return (
    <ol className="row wrap trials" aria-label="Trials">
      {shown.map((trial, index) => (
        <li key={index}>
          <TrialLink trial={trial} number={index + 1} />
        </li>
      ))}
      {shown.length < trials.length && (
        <li>
          <Button onClick={() => setShowsAll(true)}>Show all {formatCount(trials.length)}</Button>
        </li>
      )}
    </ol>
  )
}

/** Each reason once, the commonest first, with its first trial as the example. */
export function Reasons({ trials }: { trials: Trial[] }) {
  const failures = trials.flatMap(({ run, outcome, failures: own }, index) =>
    own.map((failure) => ({ ...failure, run, outcome, number: index + 1 })),
  )
  const groups = [...Map.groupBy(failures, ({ title }) => title).values()]
  if (groups.length === 0) return null
  return (
    <ul className="stack trial-reasons" aria-label="Why trials did not pass">
      {groups
        .toSorted((a, b) => b.length - a.length)
        .map(({ 0: first, length }) => {
          if (!first) return null
          const { title, detail, outcome, run, step, number } = first
          const { tone, Icon } = OUTCOMES[outcome]
          return (
            <li key={title} className="notice">
              <Icon className="toned" data-tone={tone} />
              <p>
                <strong>
                  {plural(length, 'trial')}
                  {outcome === 'failed' ? ' failed on' : ', not counted'}:
                </strong>{' '}
                <Exact>{title}</Exact>
                <br />
                {run && (
                  <a href={`#${runRoute(run, step)}`}>
                    Trial {number}
                    {step ? `, step ${formatCount(step)}` : ''}
                  </a>
                )}{' '}
                <span className="muted">
                  <Exact>{clip(detail, 200)}</Exact>
                </span>
              </p>
            </li>
          )
        })}
    </ul>
  )
}
