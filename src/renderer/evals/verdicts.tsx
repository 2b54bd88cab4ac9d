import { Check, CircleDashed, Hourglass, Play, Scissors, Unplug, X } from 'lucide-react'
import type { TrialOutcome } from '../../shared/task/evals.ts'
import { Badge, Label, type Look } from '../components/Badge.tsx'
import { type EvalRun, type Result, resultsOf } from './history.ts'

export const OUTCOMES: Record<TrialOutcome, Required<Look>> = {
  waiting: { label: 'Not started', tone: 'plain', Icon: Hourglass },
  running: { label: 'Running', tone: 'blue', Icon: Play },
  passed: { label: 'Passed', tone: 'green', Icon: Check },
  failed: { label: 'Failed', tone: 'red', Icon: X },
  cut_off: { label: 'Cut off', tone: 'plain', Icon: Scissors },
  api_error: { label: 'API failed', tone: 'violet', Icon: Unplug },
}

const VERDICTS: Record<Result['score']['verdict'], Look> = {
  passed: OUTCOMES.passed,
  failed: OUTCOMES.failed,
  incomplete: { label: 'Too few trials', tone: 'amber', Icon: CircleDashed },
}

/** There is no verdict while trials are still to come. */
export function CaseBadge({ result: { run, score } }: { result: Result }) {
  const isOver = score.trials + score.cutOff + score.apiErrors === score.planned
  return <Label {...(isOver || run.status !== 'running' ? VERDICTS[score.verdict] : OUTCOMES.running)} />
}

const UNFINISHED = { running: 'Running', stopped: 'Stopped', interrupted: 'Interrupted' } as const

export function EvalBadge({ run }: { run: EvalRun }) {
  if (run.status !== 'finished') return <Badge standing={UNFINISHED[run.status]} />
  const verdicts = new Set(resultsOf(run).map(({ score }) => score.verdict))
  const worst = (['failed', 'incomplete'] as const).find((verdict) => verdicts.has(verdict))
  return <Label {...VERDICTS[worst ?? 'passed']} />
}
