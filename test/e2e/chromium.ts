import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { BROWSER } from '../../bin/launcher/system.js'

const folders = (process.env.PATH ?? '').split(delimiter)
const onPath = BROWSER.programs
  .flatMap((name) => folders.map((folder) => join(folder, name)))
  .find(existsSync)

/** The system's Chromium; without one, Playwright looks for its own. */
export const launchOptions = {
  executablePath: process.env.CHROMIUM || onPath,
  args: [
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ],
}
