import { useEffect } from 'react'
import type { EvalRecord } from '../../shared/task/evals.ts'
import { SECOND } from '../../shared/text/units.ts'
import { call, onChange } from '../data/api.ts'
import { createKept } from '../data/kept.ts'
import { navigate } from '../data/route.ts'
import { type Loaded, createStore, useStore } from '../data/store.ts'
import { evalRoute } from './history.ts'

/** No notice comes when the process that runs an eval dies. */
const RECHECK_MS = 5 * SECOND

/** The eval last started here. An answer that was asked for earlier would say that there is no such eval. */
const awaited = createStore<string | null>(null)

const kept = createKept(async () => {
  const covers = awaited.get()
  return { covers, records: await call('evals', {}) }
})

export const refreshEvals = kept.refresh

/** Newest first, and kept up to date while on show. */
export function useEvals(): Loaded<EvalRecord[]> {
  const { value, error } = kept.useValue()
  const isBehind = useStore(awaited) !== value?.covers
  const loaded = { value: isBehind ? undefined : value?.records, error }
  const isAnyRunning = loaded.value?.some(({ status }) => status === 'running')
  useEffect(() => {
    refreshEvals()
    return onChange(refreshEvals)
  }, [])
  useEffect(() => {
    if (!isAnyRunning) return undefined
    const timer = setInterval(refreshEvals, RECHECK_MS)
    return () => clearInterval(timer)
  }, [isAnyRunning])
  return loaded
}

/** Starts the suite at `path`, or the bundled one, and goes to it. */
export async function startSuite(path?: string): Promise<void> {
  const { id } = await (path ? call('startEval', { path }) : call('startExampleEval', {}))
  awaited.set(id)
  refreshEvals()
  navigate(evalRoute(id))
}
