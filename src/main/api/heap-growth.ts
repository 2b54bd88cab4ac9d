// Left alone, V8 gives a long run 128 MB for new objects, and lets the old ones come to four times what is alive
// before it collects them. Dead buffers wait as long, and malloc keeps the room that they took.
import { PerformanceObserver } from 'node:perf_hooks'
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8'

const MAX_YOUNG_BYTES = 16 * 2 ** 20
const OLD_GROWTH_PERCENT = 50

/**
 * For a process that is Nightdesk's own. The flag for the size of the young space is read only as Node starts, so
 * this turns its doubling off at the limit, and on again once V8 has shrunk it in a quiet spell. Collections are
 * heard of only between tasks, so one long task can take it further.
 */
export function limitHeapGrowth(): void {
  let mayDouble = false
  setFlagsFromString(`--heap-growing-percent=${OLD_GROWTH_PERCENT} --semi-space-growth-factor=1`)
  new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find(({ space_name: name }) => name === 'new_space')
    const hasRoom = (young?.space_size ?? 0) * 2 <= MAX_YOUNG_BYTES
    if (hasRoom !== mayDouble) setFlagsFromString(`--semi-space-growth-factor=${hasRoom ? 2 : 1}`)
    mayDouble = hasRoom
  }).observe({ type: 'gc' })
}
