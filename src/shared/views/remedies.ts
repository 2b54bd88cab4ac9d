// What the operator could allow, so that a run which was refused something can go on.
import type { RunState } from '../log/state.ts'
import { type Amendment, remedyInWords } from '../task/changes.ts'

const MAX_OFFERED = 10

/** Every command, unasked, is for the operator to write. */
const isWide = ({ key, value }: Amendment): boolean => key === 'permissions.allow' && value === 'run_command'

/** By their words. */
export function remediesOf({ remedies, refusedHosts, ending, start }: RunState): Map<string, Amendment[]> {
  if (!ending || ending.reason === 'verified' || start.trialOf) return new Map()
  const narrow = [...remedies].filter(([, edits]) => edits.length > 0 && !edits.some(isWide))
  const hosts = [...refusedHosts.values()].map((edits) => [remedyInWords(edits), edits] as const)
  return new Map([...narrow.slice(-MAX_OFFERED), ...hosts.slice(-MAX_OFFERED)])
}
