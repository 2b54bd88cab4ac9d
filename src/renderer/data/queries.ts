import {
  QueryClient,
  type UseQueryOptions,
  focusManager,
  notifyManager,
  useMutation,
  useQuery,
} from '@tanstack/react-query'
import { useId, useState } from 'react'
import type { Input, Method, Output } from '../../shared/api/api.ts'
import { call, connection } from './api.ts'
import { coalesce, sleep } from './pacing.ts'
import { useStore } from './store.ts'

// Nightdesk is on this machine, so it answers with no network, and a refusal would only be repeated.
const EVERY_CALL = { networkMode: 'always', retry: false, gcTime: 0 } as const

export const queries = new QueryClient({
  defaultOptions: {
    // Structural sharing would copy the cards and records that are known by their identity.
    queries: { ...EVERY_CALL, refetchOnWindowFocus: false, structuralSharing: false },
    mutations: EVERY_CALL,
  },
})

// With the usual timer, a button would stay enabled for a moment after its click.
notifyManager.setScheduler(queueMicrotask)
// The usual event is a change of visibility, which a window beside an editor never has.
focusManager.setEventListener((onFocus) => {
  const listener = (): void => onFocus()
  addEventListener('focus', listener)
  return () => removeEventListener('focus', listener)
})

/** Neither a value nor an error means that it is loading. A failed refresh keeps the last value. */
export interface Loaded<Value> {
  value: Value | undefined
  error: string | undefined
}

export interface Answer<Value> extends Loaded<Value> {
  /** A newer answer is on its way. */
  stale: boolean
  reload: () => void
}

/** An answer that is one component's own, so that no screen opens on what another was told earlier. */
export function useAnswer<Value>(options: UseQueryOptions<Value>): Answer<Value> {
  const queryKey = [...options.queryKey, useId(), ['lost', 'refused'].includes(useStore(connection))]
  const { data, error, isFetching } = useQuery({ ...options, queryKey })
  const [last, setLast] = useState(data)
  if (data !== undefined && data !== last) setLast(data)
  const reload = (): void => void queries.resetQueries({ queryKey })
  return { value: data === undefined ? last : data, error: error?.message, stale: isFetching, reload }
}

interface CallOptions<Value> extends Pick<
  UseQueryOptions<Value>,
  'enabled' | 'refetchInterval' | 'refetchOnWindowFocus'
> {
  /** How long the input must stay the same before it is sent. */
  delayMs?: number
  /** Something besides the input whose change calls for a new answer. */
  dependsOn?: string
}

/** Asks again when the input's content changes, and when a lost connection returns. */
export function useCall<M extends Method>(
  method: M,
  input: Input<M>,
  { delayMs, dependsOn, ...options }: CallOptions<Output<M>> = {},
): Answer<Output<M>> {
  return useAnswer({
    ...options,
    queryKey: [method, input, dependsOn],
    async queryFn({ signal }) {
      if (delayMs) await sleep(delayMs)
      signal.throwIfAborted()
      return call(method, input)
    },
  })
}

/** Has every `useCall` of these methods ask again. */
export function askAgain(...methods: Method[]): void {
  for (const method of methods) void queries.resetQueries({ queryKey: [method] })
}

/**
 * A refresh for change notices. Invalidating would cancel the call under way, so a busy run would never be
 * drawn. Joining that call is not enough either, since it may have been answered before the change.
 */
export function pacedRefresh(queryKey: string[], restMs = 300): () => void {
  const ask = () => queries.refetchQueries({ queryKey, type: 'active' }, { cancelRefetch: false })
  return coalesce(async () => {
    if (queries.isFetching({ queryKey })) await ask()
    await ask()
  }, restMs)
}

export interface Action {
  busy: boolean
  error: string | undefined
  run: (job: () => Promise<unknown>) => void
}

/** Something that a person asked for, which may take a moment and may fail. */
export function useAction(): Action {
  const { isPending, error, mutate } = useMutation({ mutationFn: (job: () => Promise<unknown>) => job() })
  return { busy: isPending, error: error?.message, run: (job) => mutate(job) }
}
