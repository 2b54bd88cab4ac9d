import { useEffect } from 'react'
import { SECOND } from '../../../shared/text/units.ts'
import { call } from '../../data/api.ts'
import type { Feed } from '../feed.ts'

/** The first evidence of a run takes a reading of its log, so that is begun before anybody asks. */
export function useEarlyTracing({ record, saved }: Feed): void {
  const isStored = !saved
  useEffect(() => {
    const { start, changes } = record.state
    const step = changes.at(-1)?.step
    if (!isStored || !step) return undefined
    // A failure is shown where the evidence is wanted.
    const timer = setTimeout(
      () => void call('evidence', { run: start.run, step }).catch(() => null),
      SECOND / 2,
    )
    return () => clearTimeout(timer)
  }, [record, isStored])
}
