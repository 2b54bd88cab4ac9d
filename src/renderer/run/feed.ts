import { useEffect, useState } from 'react'
import type { Draft } from '../../shared/api.ts'
import { messageOf } from '../../shared/errors.ts'
import { call, onChange } from '../data/api.ts'
import { coalesce } from '../data/pacing.ts'
import type { Loaded } from '../data/store.ts'
import { type RunRecord, extendRecord } from './record.ts'

/** However fast a run goes, the screen is drawn at most this often. */
const REFRESH_REST_MS = 100

/** A new object at every change, around a record that stays the same one. */
export interface Feed {
  record: RunRecord
  drafts: Draft[]
}

function follow(run: string, publish: (feed: Loaded<Feed>) => void): () => void {
  let record: RunRecord | undefined
  let value: Feed | undefined
  let wanted = true

  async function catchUp(): Promise<Feed> {
    for (;;) {
      const page = await call('events', { run, after: record?.state.seq ?? 0 })
      record = extendRecord(record, page.events)
      if (!page.more || !wanted) return { record, drafts: record.state.ending ? [] : page.drafts }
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
