import { formatCount } from '../../../shared/text/format.ts'
import { tallyInWords } from '../../../shared/views/item-values.ts'
import { isAnythingLeft } from '../../../shared/views/attention.ts'
import type { RunCard } from '../../../shared/views/summary.ts'
import { describeRest } from '../../../shared/views/totals.ts'
import { Exact, ExactBlock, Sentence } from '../../components/Exact.tsx'
import { StepLink } from '../../components/StepLink.tsx'
import './ending.css'

const MOST_CITED = 12
const MOST_LISTED = 200

function Reasons({ of, whose }: { of: RunCard['unknown']; whose: string }) {
  const lines = of.slice(0, MOST_LISTED).map(({ item, why }) => `${item}: ${why}`)
  if (of.length > lines.length) lines.push(`And ${formatCount(of.length - lines.length)} more.`)
  return (
    <details>
      <summary>
        {formatCount(of.length)}, with {whose} reasons
      </summary>
      <ExactBlock>{lines.join('\n')}</ExactBlock>
    </details>
  )
}

/** The detail of an unchecked ending already says that nobody knows what is left. */
export const isLeftSaid = (run: RunCard): boolean => run.reason === 'answered' && !isAnythingLeft(run)

/** Why a run ended, what was done and what is left. */
export function Account({ run }: { run: RunCard }) {
  const cited = [...new Set(run.citedSteps)].slice(0, MOST_CITED)
  const parts = {
    Done: <Exact>{run.done}</Exact>,
    Left: !isLeftSaid(run) && <Sentence>{run.left}</Sentence>,
    ...Object.fromEntries(tallyInWords(run)),
    Expect: describeRest(run),
    // What is left names the need too, unless it is long.
    Needs: run.needs && !run.left.includes(run.needs) && <Exact>{run.needs}</Exact>,
    Unknown: run.unknown.length > 0 && <Reasons of={run.unknown} whose="the model’s" />,
    'Set aside': run.set_aside.length > 0 && <Reasons of={run.set_aside} whose="the" />,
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
        <Sentence>{run.detail}</Sentence>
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
