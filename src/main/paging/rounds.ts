// What a process does for as long as it holds a run or serves the console.
import type { Notify } from '../../shared/task/task.ts'
import { MINUTE, SECOND } from '../../shared/text/units.ts'
import { notifyValue } from './routes.ts'
import { ping, resolveAddress } from './webhook.ts'
import type { Paging } from './sender.ts'

const HEARTBEAT_MS = MINUTE

/** Retries pages, hears replies, notices dead runs and sends the heartbeat. Returns the function that stops it. */
export function startRounds(
  { store, reader, clock, pageSender, replyListener }: Paging,
  own?: { run: string; notify: Notify },
): () => Promise<void> {
  const reportSweep = store.diagnostics.reporter('Cannot look for interrupted runs')
  const reportBeat = store.diagnostics.reporter('The heartbeat was not sent')

  function makeRound(): void {
    try {
      reader.sweep()
    } catch (error) {
      reportSweep(error)
    }
    pageSender.sendDue()
    replyListener.tend()
  }

  let beating: Promise<unknown> | undefined
  /** Returns how long until the next is due. Another run or process may have sent this one. */
  function beatIfDue(): number {
    const written = notifyValue(store.home, own?.notify ?? {}, 'heartbeat')
    if (!written) return HEARTBEAT_MS
    const url = resolveAddress(written, 'heartbeat')
    const leftMs = store.heartbeats.claim(url.href, clock.now(), HEARTBEAT_MS)
    if (leftMs === 0) beating = ping(url).then((failure) => failure && reportBeat(failure.error))
    return leftMs || HEARTBEAT_MS
  }

  let cancelBeat: (() => void) | undefined
  function beat(): void {
    let waitMs = HEARTBEAT_MS
    try {
      waitMs = beatIfDue()
    } catch (error) {
      reportBeat(error)
    }
    cancelBeat = clock.after(waitMs, beat)
  }

  const stopListening = replyListener.hold(own?.run ?? null)
  makeRound()
  beat()
  const rounds = setInterval(makeRound, SECOND)
  return async () => {
    clearInterval(rounds)
    stopListening()
    cancelBeat?.()
    await beating
  }
}
