import { useMemo } from 'react'
import { isSavedLog } from '../../../shared/api/review.ts'
import { flagKey, unseenFlags } from '../../../shared/log/flags.ts'
import type { Flag } from '../../../shared/log/marks.ts'
import type { RunCard } from '../../../shared/views/summary.ts'
import { call } from '../../data/api.ts'
import { refreshDesk, useDesk } from '../../data/desk.ts'
import { useAction } from '../../data/queries.ts'

/** A run's flags, and how far the operator has got with them. */
export interface Review {
  /** In the order of their steps. */
  all: Flag[]
  unseen: Flag[]
  at: (step: number) => Flag[]
  isSeen: (flag: Flag) => boolean
  /** Absent for a saved log, where nothing is kept. */
  mark: ((flags: Flag[], seen: boolean) => void) | undefined
  error: string | undefined
}

export function useReview({ run, flags }: RunCard): Review {
  const seenFlags = useDesk().value?.runs.find((card) => card.run === run)?.seenFlags
  const action = useAction()
  const sorted = useMemo(() => {
    const all = flags.toSorted((a, b) => a.step - b.step)
    const unseen = unseenFlags({ flags: all, seenFlags: seenFlags ?? [] })
    const byStep = Map.groupBy(all, ({ step }) => step)
    const seen = new Set(seenFlags)
    return {
      all,
      unseen,
      at: (step: number) => byStep.get(step) ?? [],
      isSeen: (flag: Flag) => seen.has(flagKey(flag)),
    }
  }, [flags, seenFlags])

  const mark = (chosen: Flag[], seen: boolean): void =>
    action.run(async () => {
      for (const flag of new Set(chosen.map(flagKey))) await call('markFlag', { run, flag, seen })
      refreshDesk()
    })
  return { ...sorted, mark: isSavedLog(run) ? undefined : mark, error: action.error }
}

/** In a halted run, the nearest to its halt. Otherwise a doubtful value, since nothing else looks wrong. */
export function mostPressing(flags: Flag[], isHalted: boolean): Flag | undefined {
  if (isHalted) return flags.at(-1)
  return flags.find(({ kind }) => kind === 'unsupported_value' || kind === 'readers_disagree') ?? flags[0]
}
