import { flagKey } from '../../shared/flags.ts'
import type { Flag } from '../../shared/state.ts'

export function unseenFlags({ flags, seenFlags }: { flags: Flag[]; seenFlags: string[] }): Flag[] {
  const seen = new Set(seenFlags)
  return flags.filter((flag) => !seen.has(flagKey(flag)))
}

/** A doubtful value comes first, since nothing else about its run looks wrong. */
export const mostPressing = (flags: Flag[]): Flag | undefined =>
  flags.find(({ kind }) => kind === 'unsupported_value') ?? flags[0]

/** The first flagged step after `step`, going round at the end. */
export function nextFlagged(flags: Flag[], step: number): number | undefined {
  const steps = flags.map((flag) => flag.step).toSorted((a, b) => a - b)
  return steps.find((other) => other > step) ?? steps[0]
}
