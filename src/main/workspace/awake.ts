// Time that stands still while the machine sleeps, so that no limit passes in its sleep.
const TICK_MS = 250
/** Timers tick far more often than this, so a longer gap means that the machine or the process slept. */
const SLEEP_GAP_MS = 2000

let awake = 0
let lastRead = performance.now()

export function awakeMs(): number {
  const now = performance.now()
  const gap = now - lastRead
  lastRead = now
  awake += gap > SLEEP_GAP_MS ? TICK_MS : gap
  return awake
}

export function after(ms: number, action: () => void): () => void {
  const due = awakeMs() + ms
  const tick = (): void => {
    const leftMs = due - awakeMs()
    if (leftMs <= 0) action()
    else timeout = setTimeout(tick, Math.min(leftMs, TICK_MS))
  }
  let timeout = setTimeout(tick, Math.min(ms, TICK_MS))
  return () => clearTimeout(timeout)
}
