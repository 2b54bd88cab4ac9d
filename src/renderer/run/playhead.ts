import { useCallback, useState } from 'react'
import { useInterval } from '../components/when.ts'
import { replaceRoute, runRoute } from '../data/route.ts'
import { useKeys } from './use-keys.ts'

const PLAY_STEP_MS = 450

export interface Playhead {
  /** The step being replayed; null when following the run. */
  step: number | null
  /** The step on show either way; 0 before the first. */
  shown: number
  playing: boolean
  /** Counts the returns to live, each of which resumes following the tail. */
  returns: number
  goTo: (step: number) => void
  move: (by: 1 | -1) => void
  goLive: () => void
  togglePlay: () => void
}

interface Place {
  run: string
  /** The step that the route names. */
  asked: number
  total: number
  filter: string
  /** The steps that the filter leaves, in order; null without one. */
  among: number[] | null
}

/** The playhead lives in the route, so that any step can be linked to. */
export function usePlayhead({ run, asked, total, filter, among }: Place): Playhead {
  const step = asked >= 1 && total > 0 ? Math.min(Math.floor(asked), total) : null
  const shown = step ?? total
  const [playing, setPlaying] = useState(false)
  const [returns, setReturns] = useState(0)
  const previous = among ? among.findLast((one) => one < (step ?? Infinity)) : Math.max(1, shown - 1)
  const next = among ? among.find((one) => one > shown) : shown < total && shown + 1

  const goTo = useCallback(
    (to: number) => {
      setPlaying(false)
      replaceRoute(runRoute(run, to, filter))
    },
    [run, filter],
  )
  const move = (by: 1 | -1): void => goTo((by > 0 ? next : previous) || (step ?? 0))

  function goLive(): void {
    goTo(0)
    setReturns(returns + 1)
  }

  function togglePlay(): void {
    if (!playing && !next) goTo(among?.[0] ?? 1)
    setPlaying(!playing)
  }

  const advance = (): void => (next ? replaceRoute(runRoute(run, next, filter)) : goLive())
  useInterval(playing ? PLAY_STEP_MS : null, advance)

  useKeys({ arrowleft: () => move(-1), arrowright: () => move(1), l: goLive, p: togglePlay })

  return { step, shown, playing, returns, goTo, move, goLive, togglePlay }
}
