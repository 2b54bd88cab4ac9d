import { spawn } from 'node:child_process'
import { SECOND } from '../../shared/text/units.ts'
import { openConsole } from '../api/console.ts'
import { serveConsole } from '../server/server.ts'
import { withStopSignal } from '../api/stop-signals.ts'
import { downloadElectron, electronArguments, hasDisplay, installedElectron } from './electron-binary.ts'
import { print, warn } from './output.ts'

/** An Electron that fails sooner than this never opened: a library, its sandbox or the display is missing. */
const START_UP_MS = 15 * SECOND

export function serve({ port, json }: { port?: number; json?: boolean }): Promise<void> {
  return withStopSignal(async (stopped) => {
    const opened = openConsole()
    try {
      const { url, close } = await serveConsole(opened, { port })
      print({ json }, { url }, () => url)
      if (!json) warn('Open that address in a browser. Ctrl-C closes the console; its runs go on.')
      await stopped
      await close()
    } finally {
      await opened.close()
    }
  })
}

/** Resolves when the app quits: to why it never opened, or to null. */
function runElectron(binary: string, stopped: Promise<void>): Promise<string | null> {
  const startedAt = performance.now()
  const child = spawn(binary, electronArguments(), {
    stdio: ['ignore', process.stderr, process.stderr],
    // Editors built on Electron leave this set in their terminals.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined, NIGHTDESK_NODE: process.execPath },
  })
  void stopped.then(() => child.kill('SIGTERM'))
  return new Promise((resolve, reject) => {
    child.on('error', (error) => resolve(`Electron could not be started (${error.message})`))
    child.on('exit', (code, signal) => {
      const ending = signal ?? `exit code ${code}`
      if (code === 0 || child.killed) resolve(null)
      else if (performance.now() - startedAt < START_UP_MS) resolve(`Electron could not start (${ending})`)
      else reject(new Error(`The desktop app ended unexpectedly (${ending}).`))
    })
  })
}

/** Resolves to why there can be no window, or to null once the app has been used and has quit. */
async function tryDesktop(): Promise<string | null> {
  if (!hasDisplay()) return 'There is no display'
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH
  if (!override && !installedElectron()) {
    warn('Downloading Electron, once. To use a browser without waiting, run `nightdesk serve`.')
    const failure = await downloadElectron()
    if (failure) return `Electron could not be downloaded (${failure})`
  }
  const binary = installedElectron()
  if (!binary) return `There is no Electron binary in ${override || 'the electron package'}`
  return withStopSignal((stopped) => runElectron(binary, stopped))
}

export async function openDesktop({ json }: { json?: boolean }): Promise<void> {
  const obstacle = await tryDesktop()
  if (!obstacle) return
  warn(`${obstacle}, so the console is served to a browser instead.`)
  await serve({ json })
}
