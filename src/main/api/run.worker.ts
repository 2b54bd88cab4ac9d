// The process of one background run. It is told what to start, answers once, and from then on has only the store.
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Input } from '../../shared/api/api.ts'
import type { Ending } from '../../shared/log/endings.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { SECOND } from '../../shared/text/units.ts'
import { type Host, leaveHost, openHost } from '../runs/host.ts'
import { STOPPED } from '../runs/operator.ts'
import { pinProgram } from '../service/pin-program.ts'
import { type Order, type Reply, orderSchema } from './background.ts'
import { Client, explainFailure } from './client.ts'

const SHUT_DOWN: Ending = { reason: 'interrupted', detail: 'Its process was told to end, as at a shutdown.' }

// The desktop app may start this on Electron, which would take an .asar file for a folder.
process.noAsar = true

const told = Promise.withResolvers<Ending>()
process.on('SIGINT', () => told.resolve(STOPPED))
for (const signal of ['SIGTERM', 'SIGHUP']) process.on(signal, () => told.resolve(SHUT_DOWN))
process.stderr.on('error', () => process.stderr.destroy())

/** Whoever asked may be gone. */
const answer = (reply: Reply): void => void process.send?.(reply, () => undefined)

async function start(host: Host, { method, input }: Order): Promise<{ run: string }> {
  if (method === 'resumeInterrupted') {
    const { resumeRun } = await import('../runs/resume.ts')
    return { run: (await resumeRun(host, input.run, { by: 'service' })).id }
  }
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the client parses it
  return new Client(host).call(method, input as Input<typeof method>)
}

async function seeThrough(host: Host, run: string): Promise<void> {
  const live = host.live.get(run)
  void told.promise.then((ending) => live?.halt(ending))
  // With the store deleted, nobody could see this run or stop it.
  const watch = setInterval(
    () => existsSync(join(host.store.home, 'nightdesk.db')) || process.exit(1),
    SECOND,
  )
  await live?.done
  clearInterval(watch)
}

let host: Host | undefined
try {
  const order = orderSchema.parse((await once(process, 'message'))[0])
  pinProgram()
  host = openHost()
  const started = await start(host, order)
  answer({ started })
  await seeThrough(host, started.run)
} catch (error) {
  answer({ failure: explainFailure(error), isRefusal: error instanceof Refusal })
} finally {
  if (host) await leaveHost(host)
}
