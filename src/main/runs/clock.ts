import type { Clock } from '../engine/clock.ts'

const TICK_MS = 250
/** Timers tick far more often than this, so a longer gap means that the machine or the process slept. */
const SLEEP_GAP_MS = 2000

let awake = 0
let lastRead = performance.now()

function awakeMs(): number {
  const now = performance.now()
  const gap = now - lastRead
  lastRead = now
  awake += gap > SLEEP_GAP_MS ? TICK_MS : gap
  return awake
}

function after(ms: number, action: () => void): () => void {
  const due = awakeMs() + ms
  const tick = (): void => {
    const leftMs = due - awakeMs()
    if (leftMs <= 0) action()
    else timeout = setTimeout(tick, Math.min(leftMs, TICK_MS))
  }
  let timeout = setTimeout(tick, Math.min(ms, TICK_MS))
  return () => clearTimeout(timeout)
}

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
