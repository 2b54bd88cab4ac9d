import { percent } from '../../shared/views/scores.ts'
import { type Result, earlierThan, evalRoute, labelOf } from './history.ts'
import { describeScore, describeSetupChange } from './wording.ts'

const MOST_CHARTED = 12

const at = (share: number): string => `${share * 100}%`

/** The rate in its interval, against the suite's bar. The same is always said in words beside it. */
export function RateBar({ result: { run, score } }: { result: Result }) {
  const { low, high } = score.interval
  return (
    <div className="rate-bar" aria-hidden>
      {score.rate !== null && (
        <>
          <span className="rate-interval" style={{ left: at(low), width: at(high - low) }} />
          <span className="rate-dot" style={{ left: at(score.rate) }} />
        </>
      )}
      <span className="rate-needed" style={{ left: at(run.minPassRate) }} />
    </div>
  )
}

function Column({ result, previous, isShown }: { result: Result; previous?: Result; isShown: boolean }) {
  const { run, score, record } = result
  const { low, high } = score.interval
  const change = previous && describeSetupChange(previous.record, record)
  const label = `${labelOf(run)}. ${describeScore(score)}.${change ? ` Here ${change}.` : ''}`
  return (
    <a href={`#${evalRoute(run.id)}`} aria-label={label} title={label} aria-current={isShown}>
      {score.rate !== null && (
        <>
          <span className="rate-interval" style={{ bottom: at(low), height: at(high - low) }} />
          <span className="rate-dot" style={{ bottom: at(score.rate) }} />
        </>
      )}
      <span className="history-number">
        {run.number}
        {change && '*'}
      </span>
    </a>
  )
}

/** `history` is oldest first, and includes `shown`. */
export function HistoryChart({ history, shown }: { history: Result[]; shown: Result }) {
  const place = history.findIndex(({ run }) => run.id === shown.run.id)
  const from = Math.max(0, Math.min(history.length - MOST_CHARTED, place - MOST_CHARTED / 2))
  const { minPassRate } = shown.run
  return (
    <figure className="history">
      <div className="history-plot">
        {[0, 0.5, 1].map((share) => (
          <span key={share} className="history-line" style={{ bottom: at(share) }} aria-hidden>
            <span>{percent(share)}</span>
          </span>
        ))}
        <span className="history-line needed" style={{ bottom: at(minPassRate) }} />
        {history.slice(from, from + MOST_CHARTED).map((result, index) => (
          <Column
            key={result.run.id}
            result={result}
            previous={earlierThan(result, history)}
            isShown={from + index === place}
          />
        ))}
      </div>
      <figcaption className="muted">
        Pass rate by run, with its interval. Dashed: the {percent(minPassRate)} needed. A * marks a change of
        prompt, model, files or anything else that the trials were given.
      </figcaption>
    </figure>
  )
}
