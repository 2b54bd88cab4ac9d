import { Check, X } from 'lucide-react'
import type { CheckRound } from '../../../shared/log/state.ts'
import type { CheckResult } from '../../../shared/task/checks.ts'
import { clip, formatCount, plural } from '../../../shared/text/format.ts'
import { Label } from '../../components/Badge.tsx'
import { Exact, ExactBlock, ExactText } from '../../components/Exact.tsx'
import { Some } from '../../components/rationed.tsx'

const GIST_LENGTH = 200
const CAUSES = {
  start: 'Before the first step.',
  asked: 'The model asked for the checks.',
  claim: 'The model said that it was done.',
  items: 'There were no more items to try.',
  limit: 'After the run was halted.',
}

export function describeRound({ claimed, occasion, results }: Omit<CheckRound, 'step'>): string {
  const failed = results.filter(({ ok }) => !ok).length
  const total = plural(results.length, 'check')
  const cause = CAUSES[occasion ?? (claimed ? 'claim' : 'items')]
  return `${cause} ${failed > 0 ? `${formatCount(failed)} of ${total} failed` : `${total} passed`}.`
}

/** In brief, only a failure says what was found, and in one line. */
export function Results({ results, brief }: { results: CheckResult[]; brief?: boolean }) {
  return (
    <ul className="check-results">
      <Some of={results}>
        {({ title, ok, detail }, place) => (
          <li key={place}>
            <Label tone={ok ? 'green' : 'red'} Icon={ok ? Check : X} label={ok ? 'Passed' : 'Failed'} />
            <div className="prose">
              <Exact>{title}</Exact>
              {brief && !ok && <ExactText className="muted truncate">{clip(detail, GIST_LENGTH)}</ExactText>}
              {!brief && detail.trim() && <ExactBlock>{detail.trimEnd()}</ExactBlock>}
            </div>
          </li>
        )}
      </Some>
    </ul>
  )
}
