export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms))

/** Runs `job` one at a time, with a rest after each. Requests made meanwhile become one more run. */
export function coalesce(job: () => Promise<void>, restMs: number): () => void {
  let busy = false
  let wanted = false
  async function work(): Promise<void> {
    busy = true
    try {
      while (wanted) {
        wanted = false
        await job()
        await sleep(restMs)
      }
    } finally {
      busy = false
    }
  }
  return () => {
    wanted = true
    if (!busy) void work()
  }
}

const SLICE_MS = 20

/** Lets the page draw and answer. A timer would do the same, but only once a second in a hidden tab. */
function giveWay(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel()
  return new Promise((resolve) => {
    port1.addEventListener('message', resolve)
    port1.start()
    port2.postMessage(null)
  }).finally(() => port1.close())
}

/** A long loop that does not hold up the page. Nothing more is taken once `signal` has aborted. */
export async function inSlices<Entry>(
  entries: Iterable<Entry>,
  take: (entry: Entry) => unknown,
  signal: AbortSignal,
): Promise<void> {
  let since = performance.now()
  for (const entry of entries) {
    if (performance.now() - since > SLICE_MS) {
      await giveWay()
      since = performance.now()
    }
    signal.throwIfAborted()
    take(entry)
  }
}
