/** Time passes only by `advance` and by pauses, which take none in reality. */
export function fakeClock() {
  let time = 0
  const timers = new Set<{ due: number; action: () => void }>()
  const clock = {
    pauses: [] as number[],
    now: () => Date.UTC(2026, 2, 5, 23) + time,
    awakeMs: () => time,
    after(ms: number, action: () => void) {
      const timer = { due: time + ms, action }
      timers.add(timer)
      return () => void timers.delete(timer)
    },
    advance(ms: number) {
      time += ms
      for (const timer of timers) if (timer.due <= time && timers.delete(timer)) timer.action()
    },
    async pause(ms: number) {
      clock.pauses.push(ms)
      clock.advance(ms)
      await new Promise(setImmediate)
    },
  }
  return clock
}
