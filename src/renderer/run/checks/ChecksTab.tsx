import { describeCheck, describeItems, mostUnknown } from '../../../shared/task/checks.ts'
import { formatCount } from '../../../shared/text/format.ts'
import { hasChecks } from '../../../shared/task/task.ts'
import { ExactText } from '../../components/Exact.tsx'
import { Section } from '../../components/layout.tsx'
import { Empty } from '../../components/states.tsx'
import { StepLink } from '../../components/StepLink.tsx'
import { Some } from '../../components/rationed.tsx'
import type { RunRecord } from '../record.ts'
import { Results, describeRound } from './Results.tsx'

/** `step` is the playhead's; null follows the run. */
export function ChecksTab({ record: { state, rounds }, step }: { record: RunRecord; step: number | null }) {
  const { task, run } = state.start
  if (!hasChecks(task)) {
    return (
      <Empty title="This task has no check">
        Only the model’s word says that the work is done. Give the task items or a check for its next run.
      </Empty>
    )
  }
  const { ledger } = state
  const goals = task.done_when.map(describeCheck)
  if (ledger) {
    const most = formatCount(mostUnknown(ledger.rules, ledger.counts.total))
    goals.unshift(`${describeItems(ledger.rules)} (at most ${most} unknown)`)
  }
  const shown = rounds.filter((round) => step === null || round.step <= step)
  const isChecking = step === null && state.isChecking && !state.ending
  return (
    <div className="step-detail padded">
      <Section title="What has to be true">
        <Some of={goals}>
          {(goal, place) => (
            <ExactText key={place} className="prose">
              {goal}
            </ExactText>
          )}
        </Some>
      </Section>
      {isChecking && (
        <output className="toned" data-tone="blue">
          Checking now…
        </output>
      )}
      {shown.length === 0 && !isChecking && (
        <p className="muted">
          No round so far. Checks run when the model says that it is done
          {ledger && ', or when every item is done or unknown'}.
        </p>
      )}
      <Some of={shown.toReversed()}>
        {(round, place) => (
          <Section key={place} title={`Round ${shown.length - place}`}>
            <p>
              {describeRound(round)} {round.step > 0 && <StepLink run={run} step={round.step} />}
            </p>
            <Results results={round.results} />
          </Section>
        )}
      </Some>
    </div>
  )
}
