import { spawnSync } from 'node:child_process'
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs'
import { ON_STDERR, isOnPath, say, succeeds } from './programs.js'

/**
 * Any one of `programs` will do, and so will one that the environment's `variable` names.
 * @typedef {{ packageName: string, programs: string[], variable?: string }} Need
 */

/** @type {Need[]} */
export const SANDBOX = [
  { packageName: 'bubblewrap', programs: ['bwrap'] },
  { packageName: 'socat', programs: ['socat'] },
]

/** @type {Need} */
export const BROWSER = {
  packageName: 'chromium',
  programs: ['chromium', 'chromium-browser', 'google-chrome'],
  variable: 'CHROMIUM',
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

/** The kernel settings that keep user namespaces from bubblewrap. */
const NAMESPACE_SETTINGS = [
  { name: 'user.max_user_namespaces', closed: '0', open: '15000' },
  { name: 'kernel.unprivileged_userns_clone', closed: '0', open: '1' },
  { name: 'kernel.apparmor_restrict_unprivileged_userns', closed: '1', open: '0' },
]

const isRoot = () => process.getuid?.() === 0

/**
 * Runs a command as root if that takes no password.
 * @param {string} program
 * @param {string[]} args
 */
async function asRoot(program, args) {
  if (isRoot()) return succeeds(program, args, ON_STDERR)
  return isOnPath('sudo') && succeeds('sudo', ['-n', program, ...args], ON_STDERR)
}

/**
 * The end of a message: commands for root, on a line of their own so that it can be copied whole.
 * @param {string[][]} commands
 */
function lineToRun(commands) {
  const sudo = !isRoot() && isOnPath('sudo') ? 'sudo ' : ''
  const line = commands.map((command) => sudo + command.join(' ')).join('; ')
  return `Run this${sudo ? '' : ' as root'}, then try again:\n\n  ${line}`
}

/** @param {Need[]} needs */
function missingPackages(needs) {
  return needs
    .filter(({ programs, variable }) => !programs.some(isOnPath) && !(variable && process.env[variable]))
    .map(({ packageName }) => packageName)
}

/**
 * Installs what is missing, or throws an error that ends with what to run.
 * @param {Need[]} needs
 */
export async function installPrograms(needs) {
  if (process.platform !== 'linux') return
  const missing = missingPackages(needs)
  if (missing.length === 0) return
  const names = missing.join(', ')
  const manager = MANAGERS.find(({ program }) => isOnPath(program))
  if (!manager) throw new Error(`Install these with your system's package manager, then try again: ${names}`)

  say(`Installing ${names}.`)
  const { program, refresh } = manager
  const install = [...manager.install, ...missing]
  // One broken source fails a refresh, and the install may work all the same.
  if (refresh) await asRoot(program, refresh)
  await asRoot(program, install)
  if (missingPackages(needs).length === 0) return say(`Installed ${names}.`)
  const commands = (refresh ? [refresh, install] : [install]).map((args) => [program, ...args])
  throw new Error(`Could not install ${names}. ${lineToRun(commands)}`)
}

/** Why bubblewrap cannot start a command with the namespaces and the newest options that the sandbox uses. */
function sandboxFault() {
  const isolation = ['--unshare-all', '--unshare-user', '--disable-userns']
  const mounts = ['--ro-bind-fd', '3', '/', '--proc', '/proc', '--dev', '/dev']
  const root = openSync('/', 'r')
  const { status, stderr, error } = spawnSync('bwrap', [...isolation, ...mounts, '/bin/sh', '-c', ':'], {
    stdio: ['ignore', 'ignore', 'pipe', root],
    encoding: 'utf8',
  })
  closeSync(root)
  return status === 0 ? undefined : (error?.message ?? (stderr.trim() || 'bwrap failed'))
}

/** @param {string} name */
function kernelSetting(name) {
  const file = `/proc/sys/${name.replaceAll('.', '/')}`
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined
}

/** A kernel setting is never changed unasked, since it holds for every program on the machine. */
export function requireWorkingSandbox() {
  const fault = process.platform === 'linux' && sandboxFault()
  if (!fault) return
  const problem = `The sandbox is installed but does not work.\n${fault}\n`
  if (fault.includes('Unknown option')) throw new Error(`${problem}Install bubblewrap 0.10 or later.`)
  const changes = NAMESPACE_SETTINGS.filter(({ name, closed }) => kernelSetting(name) === closed)
  if (changes.length === 0)
    throw new Error(`${problem}It needs user namespaces. A container must be started with them allowed.`)
  const command = ['sysctl', '-w', ...changes.map(({ name, open }) => `${name}=${open}`)]
  throw new Error(
    `${problem}The line below allows user namespaces, for every program, until the next restart. ${lineToRun([command])}`,
  )
}
