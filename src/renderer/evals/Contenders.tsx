import { comparisonsOf, describeRivalry } from '../../shared/views/scores.ts'
import { RateBar } from './charts.tsx'
import { type EvalRun, resultsOf } from './history.ts'
import { CaseBadge } from './verdicts.tsx'
import { describeCost, describeScore } from './wording.ts'

/** With `compare`: the agents and models side by side, a case at a time. */
export function Contenders({ run }: { run: EvalRun }) {
  return comparisonsOf(run).map(([name, [first, ...others]]) => (
    <section key={name} className="panel padded stack" aria-label={`${name}, side by side`}>
      <h2 className="truncate">{name}, side by side</h2>
      <ul className="suite-cases">
        {resultsOf(run)
          .filter(({ record }) => record.compared?.case === name)
          .map((result) => (
            <li key={result.record.name}>
              <span className="prose">{result.record.compared?.contender}</span>
              <RateBar result={result} />
              <span>
                {describeScore(result.score)}.{' '}
                <span className="muted">{describeCost(result.score, result.record.simulated)}</span>
              </span>
              <CaseBadge result={result} />
            </li>
          ))}
      </ul>
      {first && others.map((other) => <p key={other.name}>{describeRivalry(first, other)}</p>)}
    </section>
  ))
}
