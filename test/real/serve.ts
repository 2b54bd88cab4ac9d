import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import net from 'node:net'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

const READY_WITHIN_MS = 180_000
const LOG_CHARACTERS = 4000
const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

export interface Server {
  /** Such as `http://127.0.0.1:40123`, with no path. */
  url: string
  /** A scratch folder, deleted on `stop`. */
  home: string
  stop: () => Promise<void>
}

interface Command {
  program: string
  args: string[]
  env?: Record<string, string>
  /** A path that answers 200 once the server is ready. */
  ready: string
}

export async function freePort(): Promise<number> {
  const probe = net.createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address() as net.AddressInfo
  await once(probe.close(), 'close')
  return port
}

const answers = (url: string) =>
  fetch(url, { signal: AbortSignal.timeout(5000) }).then(
    ({ ok }) => ok,
    () => false,
  )

/** Starts a server on a free port. It inherits no variable, so no key, proxy or setting of the developer's. */
export async function serve(
  commandFor: (port: number, home: string) => Command,
  samePort?: number,
): Promise<Server> {
  const port = samePort ?? (await freePort())
  const url = `http://127.0.0.1:${port}`
  const home = fs.mkdtempSync(path.join(tmpdir(), 'nightdesk-peer-'))
  const { program, args, env, ready } = commandFor(port, home)
  // A group of its own lets one signal reach its children too, such as Ollama's runner.
  const child = spawn(program, args, { cwd: home, env: { HOME: home, ...env }, detached: true })
  let log = ''
  const keep = (text: unknown) => void (log = (log + String(text)).slice(-LOG_CHARACTERS))
  child.stdout.on('data', keep)
  child.stderr.on('data', keep)
  child.on('error', keep)
  const closed = new Promise((resolve) => child.on('close', resolve))
  const isRunning = () => child.exitCode === null && child.signalCode === null

  function end() {
    process.off('exit', end)
    for (const signal of ENDING_SIGNALS) process.off(signal, endWith)
    if (child.pid && isRunning()) process.kill(-child.pid, 'SIGKILL')
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 3 })
  }
  function endWith(signal: NodeJS.Signals) {
    end()
    process.kill(process.pid, signal)
  }
  process.on('exit', end)
  for (const signal of ENDING_SIGNALS) process.on(signal, endWith)

  async function stop() {
    end()
    await closed
  }

  const deadline = Date.now() + READY_WITHIN_MS
  while (!(await answers(url + ready))) {
    if (!isRunning() || Date.now() > deadline) {
      await stop()
      throw new Error(`${path.basename(program)} did not start:\n${log}`)
    }
    await sleep(100)
  }
  return { url, home, stop }
}
