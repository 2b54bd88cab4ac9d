// Loaded into a process that is being measured. JavaScript, so that stripping types is not charged to it.
import { writeSync } from 'node:fs'
import { isMainThread } from 'node:worker_threads'

const LAST_SAMPLE_FD = 4
let collectingMs = 0

function cpuMs() {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

function sample() {
  const { rss, heapUsed, external } = process.memoryUsage()
  return {
    cpuMs: cpuMs() - collectingMs,
    rssMb: rss / 1e6,
    peakRssMb: (process.resourceUsage().maxRSS * 1024) / 1e6,
    heldMb: (heapUsed + external) / 1e6,
  }
}

if (isMainThread && process.send) {
  process.on('message', (message) => {
    const before = cpuMs()
    // Buffers are only counted as freed by the collection after the one that found them dead.
    if (message === 'collect') for (let i = 0; i < 2; i++) globalThis.gc?.()
    collectingMs += cpuMs() - before
    process.send?.(sample())
  })
  process.channel?.unref()
  process.on('exit', () => writeSync(LAST_SAMPLE_FD, JSON.stringify(sample())))
}
