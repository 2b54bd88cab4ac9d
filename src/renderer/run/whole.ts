import { useEffect, useState } from 'react'
import { EVENTS_PER_BATCH } from '../../shared/api/review.ts'
import { messageOf } from '../../shared/text/errors.ts'
import type { RunEvent } from '../../shared/log/events.ts'
import { isOutline } from '../../shared/log/outline.ts'
import { call, connection } from '../data/api.ts'
import { useStore } from '../data/store.ts'

async function fillIn(run: string, events: RunEvent[]): Promise<void> {
  const bySeq = new Map(events.map((event) => [event.seq, event]))
  const seqs = [...bySeq.keys()]
  for (let from = 0; from < seqs.length; from += EVENTS_PER_BATCH)
    for (const whole of await call('wholeEvents', { run, seqs: seqs.slice(from, from + EVENTS_PER_BATCH) }))
      Object.assign(bySeq.get(whole.seq) ?? {}, whole)
}

/** Fills in, in place, those of `events` that came in outline, and then draws again. */
export function useWhole(run: string, events: RunEvent[]): { isWhole: boolean; problem?: string } {
  const outlines = events.filter(isOutline)
  const isWhole = outlines.length === 0
  // It also asks again when a lost connection returns.
  const key = JSON.stringify([outlines.map(({ seq }) => seq), useStore(connection) === 'lost'])
  const [asked, setAsked] = useState({ key, outlines })
  if (asked.key !== key) setAsked({ key, outlines })
  const [outcome, setOutcome] = useState<{ key?: string; problem?: string }>({})
  useEffect(() => {
    if (asked.outlines.length === 0) return undefined
    let wanted = true
    fillIn(run, asked.outlines).then(
      () => wanted && setOutcome({}),
      (error: unknown) =>
        wanted &&
        setOutcome({ key: asked.key, problem: `Only part of this could be loaded. ${messageOf(error)}` }),
    )
    return () => void (wanted = false)
  }, [run, asked])
  return { isWhole, problem: outcome.key === key ? outcome.problem : undefined }
}
