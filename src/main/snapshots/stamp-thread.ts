// A second thread for reading stamps, which all the runs of a process share. It ends when it has been idle.
import { Worker } from 'node:worker_threads'
import { workerBeside } from '../package-paths.ts'

const WORKER = workerBeside(import.meta.filename, 'stamps')
const IDLE_MS = 60_000

interface Thread {
  worker: Worker
  waiting: ((stamps?: Float64Array) => void)[]
}

let current: Thread | undefined

function start(): Thread {
  // The host's own flags, such as --input-type, may be none that a thread can start with.
  const thread: Thread = { worker: new Worker(WORKER, { execArgv: [] }), waiting: [] }
  const { worker, waiting } = thread
  function end(): void {
    if (current === thread) current = undefined
    for (const answer of waiting.splice(0)) answer()
    void worker.terminate()
  }
  const idle = setTimeout(end, IDLE_MS).unref()
  worker.on('error', end).on('message', (stamps: Float64Array) => {
    idle.refresh()
    waiting.shift()?.(stamps)
    if (waiting.length === 0) worker.unref()
  })
  return thread
}

/** As `stampsAt`. Undefined if the thread ends first, which proves nothing about the paths. */
export function stampsFromThread(root: string, paths: string[]): Promise<Float64Array | undefined> {
  const { worker, waiting } = (current ??= start())
  worker.ref()
  worker.postMessage([root, paths], [])
  return new Promise((resolve) => waiting.push(resolve))
}
