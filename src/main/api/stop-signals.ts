/** Ctrl-C, `kill` and a terminal that is closed. */
export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** Listens until `work` ends, since one Ctrl-C arrives both from the terminal and through npm. */
export async function withStopSignal<Result>(
  work: (stopped: Promise<void>) => Promise<Result>,
): Promise<Result> {
  const { promise, resolve } = Promise.withResolvers<void>()
  const stop = () => resolve()
  for (const signal of STOP_SIGNALS) process.on(signal, stop)
  try {
    return await work(promise)
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop)
  }
}
