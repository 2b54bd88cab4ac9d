import { setTimeout as sleep } from 'node:timers/promises'
import { openStore } from '../../src/main/store/store.ts'

/** Runs outlive the console that started them, so a test has to end them itself. */
export async function stopRuns(home: string): Promise<void> {
  const store = openStore(home)
  const live = () => store.leases.runs().filter((run) => store.runs.has(run) && store.leases.isHeld(run))
  for (const run of live()) store.mailbox.send(run, { kind: 'stop' })
  while (live().length > 0) await sleep(25)
  store.close()
}
