import { useQuery } from '@tanstack/react-query'
import { useEffect } from 'react'
import { type Draft, type SavedLog, isSavedLog } from '../../shared/api/review.ts'
import { call, onChange } from '../data/api.ts'
import { inSlices } from '../data/pacing.ts'
import { type Loaded, pacedRefresh, queries } from '../data/queries.ts'
import { type RunRecord, extendRecord } from './record.ts'

/** However fast a run goes, the screen is drawn at most this often. */
const REFRESH_REST_MS = 100

/** A new object at every change, around a record that stays the same one. */
export interface Feed {
  record: RunRecord
  drafts: Draft[]
  saved?: SavedLog
}

async function catchUp(run: string, signal: AbortSignal): Promise<Feed> {
  let record = queries.getQueryData<Feed>(['feed', run])?.record
  const saved = isSavedLog(run) ? await call('savedLog', { run }) : undefined
  const ask = (after: number) => call(saved ? 'savedEvents' : 'events', { run, after })
  for (let coming = ask(record?.state.seq ?? 0); ;) {
    const { events, more, drafts } = await coming
    signal.throwIfAborted()
    // The server reads the next batch while this one is applied.
    if (more) coming = ask(events.at(-1)?.seq ?? 0)
    // One that is asked for in vain is never awaited.
    coming.catch(() => undefined)
    const growing = (record ??= extendRecord(undefined, events.slice(0, 1)))
    await inSlices(events, (event) => extendRecord(growing, [event]), signal)
    // The id inside a saved log may also be a stored run's, which no link or button here must reach.
    if (saved) record.state.start = { ...record.state.start, run }
    if (!more) return { record, saved, drafts: record.state.ending ? [] : drafts }
  }
}

export function useFeed(run: string): Loaded<Feed> & { retry: () => void } {
  const { data, error, refetch } = useQuery({
    queryKey: ['feed', run],
    queryFn: ({ signal }) => catchUp(run, signal),
  })
  useEffect(() => onChange(pacedRefresh(['feed', run], REFRESH_REST_MS), run), [run])
  return { value: data, error: error?.message, retry: () => void refetch() }
}
