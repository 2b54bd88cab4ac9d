// What a process does for as long as it holds a run or serves the console.
import { messageOf } from '../../shared/text/errors.ts'
import type { Notify } from '../../shared/task/task.ts'
import { MINUTE, SECOND } from '../../shared/text/units.ts'
import { notifyValue } from './routes.ts'
import { ping, resolveAddress } from './webhook.ts'
import type { Paging } from './sender.ts'

const HEARTBEAT_MS = MINUTE

/** Retries pages, notices dead runs and sends the heartbeat. Returns the function that stops it. */
export function startRounds(
  { store, reader, clock, pageSender }: Paging,
  own: Notify = {},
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
  }

  async function pingOnce(): Promise<string | undefined> {
    const written = notifyValue(store.home, own, 'heartbeat')
    return written && (await ping(resolveAddress(written, 'heartbeat')))?.error
  }

  let beating: Promise<unknown> | undefined
  let cancelBeat: (() => void) | undefined
  function beat(): void {
    cancelBeat = clock.after(HEARTBEAT_MS, beat)
    beating = pingOnce()
      .catch(messageOf)
      .then((failure) => failure && reportBeat(failure))
  }

  makeRound()
  beat()
  const rounds = setInterval(makeRound, SECOND)
  return async () => {
    clearInterval(rounds)
    cancelBeat?.()
    await beating
  }
}
