import { ON_STDERR, isOnPath, say, succeeds } from './programs.js'

/** @typedef {{ packageName: string, programs: string[] }} Need Any one of `programs` will do. */

/** @type {Need[]} */
export const SANDBOX = [
  { packageName: 'bubblewrap', programs: ['bwrap'] },
  { packageName: 'socat', programs: ['socat'] },
]

/** @type {Need} */
export const BROWSER = {
  packageName: 'chromium',
  programs: ['chromium', 'chromium-browser', 'google-chrome'],
}

/**
 * The tests run the macOS sandbox adapter on Linux too, where its library needs this.
 * @type {Need}
 */
export const RIPGREP = { packageName: 'ripgrep', programs: ['rg'] }

const MANAGERS = [
  { program: 'apt-get', refresh: ['update', '-qq'], install: ['install', '-y', '-qq'] },
  { program: 'dnf', install: ['install', '-y'] },
  { program: 'pacman', install: ['-S', '--needed', '--noconfirm'] },
  { program: 'zypper', install: ['install', '-y'] },
]

/**
 * Runs a command as root if that takes no password.
 * @param {string} program
 * @param {string[]} args
 */
async function asRoot(program, args) {
  if (process.getuid?.() === 0) return succeeds(program, args, ON_STDERR)
  return isOnPath('sudo') && succeeds('sudo', ['-n', program, ...args], ON_STDERR)
}

/**
 * A failure stops nothing: whatever needs a missing program says so when it is used.
 * @param {Need[]} needs
 */
export async function installPrograms(needs) {
  if (process.platform !== 'linux') return
  const missing = needs.filter((need) => !need.programs.some(isOnPath)).map((need) => need.packageName)
  if (missing.length === 0) return
  say(`Not installed: ${missing.join(', ')}.`)
  const manager = MANAGERS.find(({ program }) => isOnPath(program))
  if (!manager) return say("Install with your system's package manager.")

  const install = [...manager.install, ...missing]
  // One broken source fails a refresh, and the install may work all the same.
  if (manager.refresh) await asRoot(manager.program, manager.refresh)
  if (await asRoot(manager.program, install)) return say(`Installed ${missing.join(', ')}.`)
  say(`To install, run: sudo ${manager.program} ${install.join(' ')}`)
}
