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
  move: (by: number) => void
  goLive: () => void
  togglePlay: () => void
}

/** The playhead lives in the route, so that any step can be linked to. */
export function usePlayhead(run: string, asked: number, total: number): Playhead {
  const step = asked >= 1 && total > 0 ? Math.min(Math.floor(asked), total) : null
  const shown = step ?? total
  const [playing, setPlaying] = useState(false)
  const [returns, setReturns] = useState(0)

  const goTo = useCallback(
    (to: number) => {
      setPlaying(false)
      replaceRoute(runRoute(run, to))
    },
    [run],
  )
  const move = (by: number): void => goTo(Math.min(total, Math.max(1, shown + by)))

  function goLive(): void {
    goTo(0)
    setReturns(returns + 1)
  }

  function togglePlay(): void {
    if (!playing && shown === total) goTo(1)
    setPlaying(!playing)
  }

  const advance = (): void => (shown < total ? replaceRoute(runRoute(run, shown + 1)) : goLive())
  useInterval(playing ? PLAY_STEP_MS : null, advance)

  useKeys({ arrowleft: () => move(-1), arrowright: () => move(1), l: goLive, p: togglePlay })

  return { step, shown, playing, returns, goTo, move, goLive, togglePlay }
}
