import { useQuery } from '@tanstack/react-query'
import type { Desk } from '../../shared/api/runs.ts'
import { call, onChange } from './api.ts'
import { type Loaded, pacedRefresh, queries } from './queries.ts'

const queryKey = ['desk']

/** Every live run and each one that has changed comes afresh. The others are kept from the last answer. */
async function askForDesk(): Promise<Desk & { revision: number }> {
  const last = queries.getQueryData<Desk & { revision: number }>(queryKey)
  const { order, runs, ...desk } = await call('desk', { since: last?.revision })
  const cards = new Map([...(last?.runs ?? []), ...runs].map((card) => [card.run, card]))
  return { ...desk, runs: order.flatMap((run) => cards.get(run) ?? []) }
}

export const refreshDesk = pacedRefresh(queryKey)
onChange(refreshDesk)

/** The sidebar always shows it, so it follows every change and no screen opens on an old approval. */
export function useDesk(): Loaded<Desk> {
  const { data, error } = useQuery({
    queryKey,
    queryFn: askForDesk,
    refetchOnMount: false,
    // The last 24 hours move on without any notice.
    refetchOnWindowFocus: true,
  })
  return { value: data, error: error?.message }
}
