import type { Input } from '../../shared/api/api.ts'
import { SECOND } from '../../shared/text/units.ts'
import { useCall } from '../data/queries.ts'
import { Warning } from './states.tsx'

/** No notice comes when the service's variables are edited. */
const WHEN = { delayMs: 200, refetchInterval: 30 * SECOND, refetchOnWindowFocus: true }

/** What would have the service refuse this task in the night, beyond what has been `said` already. */
export function ServiceLacks({ said, ...task }: Input<'serviceLacks'> & { said?: string | null }) {
  const { value: lacks = [] } = useCall('serviceLacks', task, WHEN)
  return lacks.filter((lack) => !said?.includes(lack)).map((lack) => <Warning key={lack}>{lack}</Warning>)
}
