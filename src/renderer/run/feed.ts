import { useEffect, useState } from 'react'
import { type Draft, type SavedLog, isSavedLog } from '../../shared/api/review.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { call, onChange } from '../data/api.ts'
import { coalesce } from '../data/pacing.ts'
import type { Loaded } from '../data/store.ts'
import { type RunRecord, extendRecord } from './record.ts'

/** However fast a run goes, the screen is drawn at most this often. */
const REFRESH_REST_MS = 100
const PAGES_AHEAD = 2

/** A new object at every change, around a record that stays the same one. */
export interface Feed {
  record: RunRecord
  drafts: Draft[]
  saved?: SavedLog
}

function follow(run: string, publish: (feed: Loaded<Feed>) => void): () => void {
  let record: RunRecord | undefined
  let value: Feed | undefined
  let wanted = true

  async function catchUp(): Promise<Feed> {
    const saved = isSavedLog(run) ? await call('savedLog', { run }) : undefined
    const ask = (after: number) => call(saved ? 'savedEvents' : 'events', { run, after })
    let asked = record?.state.seq ?? 0
    const coming = [ask(asked)]
    for (;;) {
      const page = await (coming.shift() ?? ask(asked))
      // The server reads the next pages while this one is applied. Only the last page is ever short.
      while (page.more && coming.length < PAGES_AHEAD) {
        const next = ask((asked += page.events.length))
        // One that is asked for in vain is never awaited.
        next.catch(() => undefined)
        coming.push(next)
      }
      record = extendRecord(record, page.events)
      // The id inside a saved log may also be a stored run's, which no link or button here must reach.
      if (saved) record.state.start = { ...record.state.start, run }
      if (!page.more || !wanted) return { record, saved, drafts: record.state.ending ? [] : page.drafts }
    }
  }

  const refresh = coalesce(async () => {
    try {
      value = await catchUp()
      if (wanted) publish({ value })
    } catch (error) {
      if (wanted) publish({ value, error: messageOf(error) })
    }
  }, REFRESH_REST_MS)

  const unsubscribe = onChange(refresh, run)
  refresh()
  return () => {
    wanted = false
    unsubscribe()
  }
}

export function useFeed(run: string): Loaded<Feed> & { retry: () => void } {
  const [feed, setFeed] = useState<Loaded<Feed>>({})
  const [request, setRequest] = useState({ run })
  useEffect(() => follow(request.run, setFeed), [request])
  return { ...feed, retry: () => setRequest({ run }) }
}
