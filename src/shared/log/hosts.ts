// The hosts that a run's sandboxed processes asked for.
import { type Amendment, remedyInWords } from '../task/changes.ts'
import { entryFor } from '../task/hosts.ts'
import type { BodyOf } from './events.ts'
import { raiseFlag } from './marks.ts'
import type { RunState } from './state.ts'

export type HostAsked = Omit<BodyOf<'host.asked'>, 'type'>

const MAX_FLAGS = 10

const remedyFor = (asked: HostAsked): Amendment[] => [
  { op: 'add', key: 'commands.hosts', value: entryFor(asked) },
]

export function describeHostAsked(asked: HostAsked): string {
  const { host, port, refused, isLast } = asked
  const last = isLast ? ` No more ${refused ? 'refused' : 'allowed'} hosts are logged.` : ''
  if (!refused) return `The sandbox was let through to ${host}:${port}.${last}`
  const why = refused === 'unlisted' ? '' : ': a wildcard covers only a name with a public address'
  return `${host}:${port} was refused${why}. To allow it, the operator can ${remedyInWords(remedyFor(asked))}.${last}`
}

/** A refusal is no try at the boundary: many programs call home unasked. */
export function takeHostAsked(state: RunState, asked: HostAsked): void {
  if (!asked.refused) {
    // The operator has allowed it since.
    const start = `${asked.host}:${asked.port} `
    state.flags = state.flags.filter(({ kind, text }) => kind !== 'host_refused' || !text.startsWith(start))
    return
  }
  if (!asked.host.includes('[REDACTED:')) state.refusedHosts.set(entryFor(asked), remedyFor(asked))
  const text = describeHostAsked(asked)
  const earlier = state.flags.filter(({ kind }) => kind === 'host_refused')
  if (earlier.length < MAX_FLAGS && !earlier.some((flag) => flag.text === text))
    raiseFlag(state, 'host_refused', state.steps.length, text)
}
