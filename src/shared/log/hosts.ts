// The hosts that a run's sandboxed processes asked for.
import { type Amendment, remedyInWords } from '../task/changes.ts'
import { type Endpoint, entryFor } from '../task/hosts.ts'

export interface HostAsked extends Endpoint {
  refused?: 'unlisted' | 'not public'
  isLast?: true
}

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
