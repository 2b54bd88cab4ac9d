import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { z } from 'zod'
import { MINUTE } from '../../shared/text/units.ts'
import { packagePath } from '../package-paths.ts'

const DOWNLOAD_TIMEOUT_MS = 10 * MINUTE

const load = createRequire(packagePath('package.json'))
const installer = () => load.resolve('electron/install.js')

export function hasDisplay(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env
  return process.platform !== 'linux' || Boolean(DISPLAY || WAYLAND_DISPLAY)
}

/** The binary's path, or null. The electron package is asked only once asking will not start a download. */
export function installedElectron(): string | null {
  const downloaded = ['path.txt', 'dist'].every((name) => existsSync(path.join(installer(), '..', name)))
  if (!downloaded && !process.env.ELECTRON_OVERRIDE_DIST_PATH) return null
  const binary = z.string().parse(load('electron'))
  return existsSync(binary) ? binary : null
}

/** Resolves to why the download failed, or to null. */
export function downloadElectron(): Promise<string | null> {
  return new Promise((resolve) => {
    execFile(process.execPath, [installer()], { timeout: DOWNLOAD_TIMEOUT_MS }, (error, _stdout, stderr) => {
      if (!error) resolve(null)
      else resolve(error.killed ? 'it took too long' : stderr.trim().split('\n')[0] || error.message)
    })
  })
}

/** Chromium refuses to start its sandbox as root. Everyone else keeps it. */
export function electronArguments(): string[] {
  return process.getuid?.() === 0 ? [packagePath(), '--no-sandbox'] : [packagePath()]
}
