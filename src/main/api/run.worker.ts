// The process of background runs. It answers each order once, and ends with its last run.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Input } from '../../shared/api/api.ts'
import type { Ending } from '../../shared/log/endings.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { SECOND } from '../../shared/text/units.ts'
import { type Host, leaveHost, openHost } from '../runs/host.ts'
import { STOPPED } from '../runs/operator.ts'
import { pinProgram } from '../service/pin-program.ts'
import { type Order, type Reply, requestSchema } from './background.ts'
import { Client, explainFailure } from './client.ts'
import { limitHeapGrowth } from './heap-growth.ts'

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

function openWatchedHost(): Host {
  const opened = openHost()
  // With the store deleted, nobody could see these runs or stop them.
  setInterval(() => existsSync(join(opened.store.home, 'nightdesk.db')) || process.exit(1), SECOND).unref()
  return opened
}

async function seeThrough({ live }: Host, run: string): Promise<void> {
  void told.promise.then((ending) => live.get(run)?.halt(ending))
  await live.get(run)?.done
}

let host: Host | undefined
let inHand = 0

async function take(message: unknown): Promise<void> {
  const { id, order } = requestSchema.parse(message)
  inHand += 1
  try {
    host ??= openWatchedHost()
    const started = await start(host, order)
    answer({ id, started })
    await seeThrough(host, started.run)
  } catch (error) {
    if (error instanceof Refusal)
      answer({ id, failure: error.plain, command: error.command, isRefusal: true })
    else answer({ id, failure: explainFailure(error), isRefusal: false })
  }
  if (--inHand > 0) return
  process.off('message', onMessage)
  answer({ isClosed: true })
  if (host) await leaveHost(host)
}

const onMessage = (message: unknown): void => void take(message)
pinProgram()
limitHeapGrowth()
process.on('message', onMessage)
