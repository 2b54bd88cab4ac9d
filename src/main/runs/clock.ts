import type { Clock } from '../engine/clock.ts'
import { after, awakeMs } from '../workspace/awake.ts'

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve()
    const finish = (): void => {
      cancel()
      signal.removeEventListener('abort', finish)
      resolve()
    }
    const cancel = after(ms, finish)
    signal.addEventListener('abort', finish)
  })
}

export const systemClock: Clock = { now: Date.now, awakeMs, after, pause }
