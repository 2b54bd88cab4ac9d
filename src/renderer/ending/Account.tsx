import { formatCount } from '../../shared/format.ts'
import type { RunCard } from '../../shared/summary.ts'
import { Exact, ExactBlock } from '../components/Exact.tsx'
import { StepLink } from '../components/StepLink.tsx'
import './ending.css'

const MOST_CITED = 12
const MOST_UNKNOWN = 200

function Unknown({ unknown }: Pick<RunCard, 'unknown'>) {
  const lines = unknown.slice(0, MOST_UNKNOWN).map(({ item, why }) => `${item}: ${why}`)
  if (unknown.length > lines.length) lines.push(`And ${formatCount(unknown.length - lines.length)} more.`)
  return (
    <details>
      <summary>{formatCount(unknown.length)}, with the model’s reasons</summary>
      <ExactBlock>{lines.join('\n')}</ExactBlock>
    </details>
  )
}

/** Why a run ended, what was done and what is left. */
export function Account({ run }: { run: RunCard }) {
  const cited = [...new Set(run.citedSteps)].slice(0, MOST_CITED)
  const parts = {
    Done: <Exact>{run.done}</Exact>,
    Left: <Exact>{run.left}</Exact>,
    // What is left names the need too, unless it is long.
    Needs: run.needs && !run.left.includes(run.needs) && <Exact>{run.needs}</Exact>,
    Unknown: run.unknown.length > 0 && <Unknown unknown={run.unknown} />,
    See: cited.length > 0 && (
      <span className="cited">
        {cited.map((step) => (
          <StepLink key={step} run={run.run} step={step} />
        ))}
      </span>
    ),
  }
  return (
    <>
      <p className="prose">
        <Exact>{run.detail}</Exact>
      </p>
      <dl className="account">
        {Object.entries(parts).map(
          ([name, content]) =>
            content && (
              <div key={name}>
                <dt>{name}</dt>
                <dd className="prose">{content}</dd>
              </div>
            ),
        )}
      </dl>
    </>
  )
}
