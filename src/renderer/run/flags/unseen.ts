import type { Flag } from '../../../shared/log/state.ts'

/** A doubtful value comes first, since nothing else about its run looks wrong. */
export const mostPressing = (flags: Flag[]): Flag | undefined =>
  flags.find(({ kind }) => kind === 'unsupported_value') ?? flags[0]

/** The first flagged step after `step`, going round at the end. */
export function nextFlagged(flags: Flag[], step: number): number | undefined {
  const steps = flags.map((flag) => flag.step).toSorted((a, b) => a - b)
  return steps.find((other) => other > step) ?? steps[0]
}
