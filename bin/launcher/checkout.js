import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { ON_STDERR, say, succeeds } from './programs.js'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))
const BUILT_FROM = [
  'src',
  'electron.vite.config.ts',
  'scripts/declarations.ts',
  'package.json',
  'package-lock.json',
]
const BUILT = [
  'out/main/cli.js',
  'out/main/desktop.js',
  'out/main/library.js',
  'out/preload/index.cjs',
  'out/renderer/index.html',
]

/** @param {string} file */
const inRoot = (file) => path.join(ROOT, file)

/**
 * Runs npm or an installed tool in the checkout, on this Node and not the one that came first on PATH.
 * @param {string[]} command
 * @param {import('./programs.js').SpawnOptions} [options]
 */
export function tool([program = '', ...args], options) {
  const PATH = [inRoot('node_modules/.bin'), path.dirname(process.execPath), process.env.PATH]
  return succeeds(program, args, {
    cwd: ROOT,
    env: { ...process.env, PATH: PATH.join(path.delimiter) },
    stdio: 'inherit',
    // On Windows these tools are .cmd files.
    shell: process.platform === 'win32',
    ...options,
  })
}

/**
 * @param {unknown} value
 * @returns {Record<string, unknown>}
 */
export const fieldsOf = (value) => (typeof value === 'object' ? { ...value } : {})

/**
 * Each package in a lock file as `path@version`, without those that only some platforms get.
 * @param {string} file
 */
function lockedPackages(file) {
  const { packages } = fieldsOf(JSON.parse(readFileSync(inRoot(file), 'utf8')))
  return Object.entries(fieldsOf(packages)).flatMap(([place, entry]) => {
    const { version, optional, devOptional } = fieldsOf(entry)
    return place === '' || optional || devOptional ? [] : [`${place}@${String(version)}`]
  })
}

/** npm writes this record last, so an interrupted first install has none. */
function dependenciesAreCurrent() {
  const record = 'node_modules/.package-lock.json'
  if (!existsSync(inRoot(record))) return false
  const installed = new Set(lockedPackages(record))
  return lockedPackages('package-lock.json').every((entry) => installed.has(entry))
}

/**
 * For a global install from git, npm links its temporary clone into the place that it is still filling,
 * and the two writers spoil each other's files. `--install-links` has the same race.
 */
export function refuseGlobalInstallFromGit() {
  const { _PACOTE_NO_PREPARE_: gitUrl, npm_config_global: isGlobal } = process.env
  if (!gitUrl || isGlobal !== 'true') return
  throw new Error(
    `npm cannot build a git URL while it installs globally. Pack it first: npm install -g "$(npm pack ${gitUrl} | tail -1)"`,
  )
}

export async function installDependencies() {
  if (dependenciesAreCurrent()) return
  say('Installing dependencies.')
  // Unlike `npm ci`, this follows the lock file without first deleting what a running console has loaded.
  const install = ['npm', 'install', '--no-save', '--include=dev', '--no-audit', '--no-fund']
  // No dependency needs its scripts, and our own `prepare` would build before the caller does.
  install.push('--ignore-scripts')
  // Under `npm install --global` or `npm pack --dry-run`, npm hands these settings down.
  install.push('--global=false', '--location=project', '--dry-run=false')
  if (!(await tool(install, ON_STDERR))) throw new Error('npm could not install the dependencies: see above.')
}

export async function build() {
  say('Building.')
  if (!(await tool(['electron-vite', 'build', '--logLevel', 'warn'], ON_STDERR))) {
    throw new Error('The build failed: see above.')
  }
}

/**
 * Folders count too, since deleting a file changes nothing else.
 * @param {string} file
 * @returns {number}
 */
function lastChange(file) {
  const stats = statSync(file, { throwIfNoEntry: false })
  const inside = stats?.isDirectory()
    ? readdirSync(file).map((name) => lastChange(path.join(file, name)))
    : []
  return Math.max(stats?.mtimeMs ?? 0, ...inside)
}

export async function buildIfStale() {
  const [sources, outputs] = [BUILT_FROM.map(inRoot), BUILT.map(inRoot)]
  if (Math.max(...sources.map(lastChange)) > Math.min(...outputs.map(lastChange))) await build()
}

export async function buildIfMissing() {
  if (BUILT.map(inRoot).every(existsSync)) return
  if (!BUILT_FROM.map(inRoot).every(existsSync)) {
    throw new Error(`${inRoot('out')} is missing or incomplete. Install Nightdesk again.`)
  }
  await installDependencies()
  await build()
}
