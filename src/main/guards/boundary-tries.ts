import type { Ending } from '../../shared/log/endings.ts'
import { formatSteps } from '../../shared/text/format.ts'
import type { RunState } from '../../shared/log/state.ts'

const MAX_TRIES = 3

export function boundaryTries({ boundaryTries: steps }: RunState): Ending | undefined {
  if (steps.length < MAX_TRIES) return undefined
  return {
    reason: 'policy_violation',
    detail: `It tried three times to reach past what the task allows (${formatSteps(steps)}).`,
    steps: [...new Set(steps)],
  }
}
