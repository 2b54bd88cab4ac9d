// A thread of the decoding process. It still runs while a decoder holds the main one, and it sees
// native memory, which a heap limit does not.
import { workerData } from 'node:worker_threads'

const INTERVAL_MS = 50
const host = process.ppid

setInterval(() => {
  const isOrphan = process.ppid !== host
  if (isOrphan || process.memoryUsage.rss() > Number(workerData)) process.kill(process.pid, 'SIGKILL')
}, INTERVAL_MS)
