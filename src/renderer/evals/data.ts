import { useQuery } from '@tanstack/react-query'
import type { Input } from '../../shared/api/api.ts'
import type { EvalRecord } from '../../shared/task/evals.ts'
import { SECOND } from '../../shared/text/units.ts'
import { call, onChange } from '../data/api.ts'
import { type Loaded, askAgain, pacedRefresh } from '../data/queries.ts'
import { navigate } from '../data/route.ts'
import { evalRoute } from './history.ts'

/** No notice comes when the process that runs an eval dies. */
const RECHECK_MS = 5 * SECOND

const queryKey = ['evals']

export const refreshEvals = pacedRefresh(queryKey)
onChange(refreshEvals)

/** Newest first, and kept up to date while on show. */
export function useEvals(): Loaded<EvalRecord[]> {
  const { data, error } = useQuery({
    queryKey,
    queryFn: () => call('evals', {}),
    gcTime: Infinity,
    refetchInterval: ({ state }) => state.data?.some(({ status }) => status === 'running') && RECHECK_MS,
  })
  return { value: data, error: error?.message }
}

/** Starts a suite, or the bundled one, and goes to it. */
export async function startSuite(order?: Input<'startEval'>): Promise<void> {
  const { id } = await (order ? call('startEval', order) : call('startExampleEval', {}))
  // An answer that was asked for earlier would say that there is no such eval.
  askAgain('evals')
  navigate(evalRoute(id))
}
