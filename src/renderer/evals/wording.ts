// Scores in plain sentences.
import type { CaseRecord } from '../../shared/task/evals.ts'
import { formatCount, formatList, formatUsd, plural } from '../../shared/text/format.ts'
import { type Interval, type Score, allPass, differenceOf, percent } from '../../shared/views/scores.ts'
import { BUILT_IN_AGENT } from '../../shared/task/agent.ts'

const TYPICAL_STREAK = 5
const IN_A_ROW = [3, TYPICAL_STREAK, 10]

export const describeInterval = ({ low, high }: Interval): string => `${percent(low)} to ${percent(high)}`

export const describeTally = ({ passed, trials }: Score): string =>
  trials === 0 ? 'No trial counts' : `${formatCount(passed)} of ${formatCount(trials)} passed`

export const describeScore = (score: Score): string =>
  score.rate === null
    ? describeTally(score)
    : `${describeTally(score)}: ${percent(score.rate)}, likely ${describeInterval(score.interval)}`

export function describeStreaks({ passed, trials, interval }: Score): string | null {
  const chances = IN_A_ROW.flatMap((k) => {
    const chance = allPass(passed, trials, k)
    return chance === null ? [] : `${percent(chance)} for ${k}`
  })
  if (chances.length === 0) return null
  // A clean sheet estimates every streak at 100%, which promises more than the trials showed.
  if (passed === trials)
    return `None failed, yet the chance that ${TYPICAL_STREAK} in a row all pass could be as low as ${percent(interval.low ** TYPICAL_STREAK)}.`
  return `Going by these trials, the chance that several in a row all pass is ${formatList(chances)}.`
}

export function describeCost({ meanUsd, meanSteps }: Score, simulated: boolean): string | null {
  if (meanUsd === null || meanSteps === null) return null
  const cost = `${formatUsd(meanUsd)}${simulated ? ' (simulated)' : ''}`
  return `On average a trial takes ${plural(Number(meanSteps.toFixed(1)), 'step')} and costs ${cost}.`
}

export function describeUncounted({ cutOff, apiErrors }: Score): string | null {
  const parts = [
    cutOff > 0 && `${plural(cutOff, 'trial was', 'trials were')} cut off`,
    apiErrors > 0 && `${plural(apiErrors, 'trial')} met a failure of the API or the machine`,
  ].filter((part) => part !== false)
  return parts.length > 0 ? `Not counted: ${formatList(parts)}.` : null
}

export function describeDifference(before: Score, after: Score): string {
  const difference = differenceOf(before, after)
  if (!difference) return 'There is nothing to compare until both have a trial that counts.'
  const { change, isNoise, isTooFew } = difference
  const tooFew = 'With so few trials, no result could show a real change. Try at least 4 on each side.'
  if (change === 0) return isTooFew ? `The same pass rate. ${tooFew}` : 'The same pass rate.'
  const points = Number(Math.abs(change * 100).toFixed(Math.abs(change) < 0.01 ? 1 : 0))
  const moved = `${change > 0 ? 'Up' : 'Down'} ${plural(points, 'point')}`
  if (isTooFew) return `${moved}, which is within noise. ${tooFew}`
  return isNoise
    ? `${moved}, which is within noise: chance alone could do that with this many trials.`
    : `${moved}, which is more than noise.`
}

const PARTS: Record<string, string> = {
  prompt: "the task's prompt",
  instructions: 'the instructions',
  provider: 'the provider',
  effort: 'the effort',
  price: 'the price',
  limits: 'the limits',
  permissions: 'the permissions',
  items: 'the items',
  done_when: 'the checks',
  files: 'the files in the folder',
  graders: 'what a trial must do to pass',
  faults: 'the faults',
}

/** A part that only one of them has a mark for is not known to differ. */
const unlikeParts = ({ marks: before = {} }: CaseRecord, { marks: after = {} }: CaseRecord): string[] =>
  Object.keys(after).filter((key) => key in before && before[key] !== after[key])

/** What else changed between two runs of a case, and may be why its score did. */
export function describeSetupChange(before: CaseRecord, after: CaseRecord): string | null {
  // The tools are known only once a trial has started.
  const only = (one: CaseRecord, other: CaseRecord): string =>
    other.tools.length === 0 ? '' : formatList(one.tools.filter((tool) => !other.tools.includes(tool)))
  const [added, removed] = [only(after, before), only(before, after)]
  const [was, is] = [before, after].map(({ agent = BUILT_IN_AGENT }) => agent)
  const parts = unlikeParts(before, after).filter((key) => key !== 'agent' || was === is)
  const changes = [
    parts.length > 0 && `${formatList(parts.map((key) => PARTS[key] ?? `the task's “${key}”`))} changed`,
    was !== is && `the agent went from ${was} to ${is}`,
    before.model !== after.model && `the model went from ${before.model} to ${after.model}`,
    before.promptVersion !== after.promptVersion &&
      `Nightdesk's own prompt went from version ${before.promptVersion} to ${after.promptVersion}`,
    added && `the tools gained ${added}`,
    removed && `the tools lost ${removed}`,
  ].filter(Boolean)
  return changes.length > 0 ? changes.join('; ') : null
}
