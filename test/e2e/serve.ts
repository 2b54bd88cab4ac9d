import '../setup/environment.ts'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'

export const BIN = fileURLToPath(new URL('../../bin/nightdesk.js', import.meta.url))

export interface Served {
  url: string
  stop: () => Promise<void>
}

/** Starts the built console on a free loopback port. */
export async function serve(home: string, env?: Record<string, string>): Promise<Served> {
  const child = spawn(process.execPath, [BIN, 'serve', '--port', '0'], {
    env: { ...process.env, NIGHTDESK_HOME: home, NIGHTDESK_OCR_MODELS: undefined, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const exited = once(child, 'exit')
  const url = await new Promise<string>((resolve, reject) => {
    let printed = ''
    let complaints = ''
    child.stderr.on('data', (chunk) => (complaints += chunk))
    child.stdout.on('data', (chunk) => {
      printed += chunk
      const [, address] = /(http:\/\/127\.0\.0\.1:\S+)\s/.exec(printed) ?? []
      if (address) resolve(address)
    })
    child.on('exit', (code) =>
      reject(new Error(`serve exited with ${code} before it was ready: ${complaints}`)),
    )
  })
  return {
    url,
    async stop() {
      child.kill()
      await exited
    },
  }
}
