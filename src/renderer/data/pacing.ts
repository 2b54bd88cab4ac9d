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
