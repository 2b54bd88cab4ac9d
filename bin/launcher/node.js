import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import path from 'node:path'
import { ON_STDERR, endAs, isOnPath, run, say, succeeds } from './programs.js'

/** The first release of each line whose Zstandard takes a dictionary, which snapshots need. Later lines all do. */
const FIRST_MINORS = new Map([
  [22, 19],
  [24, 6],
])
const FETCHED_MAJOR = 24
const HANDED_OVER = 'NIGHTDESK_HANDED_OVER'
const EXIT_NOT_SET_UP = 2
const TOO_OLD = `Nightdesk needs Node 22.19, or 24.6 or later, and this is ${process.versions.node}.`
const INSTALL_NODE = `Install Node ${FETCHED_MAJOR} from https://nodejs.org`

/** @param {string} version */
function isSupported(version) {
  const [major = 0, minor = 0] = version.split('.').map(Number)
  return major > 24 || minor >= (FIRST_MINORS.get(major) ?? Infinity)
}

export function cacheFolder() {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env
  if (XDG_CACHE_HOME) return path.resolve(XDG_CACHE_HOME)
  if (process.platform === 'win32' && LOCALAPPDATA) return LOCALAPPDATA
  return path.join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache')
}

/** @param {string} prefix */
function nodeIn(prefix) {
  return path.join(prefix, process.platform === 'win32' ? 'node.exe' : 'bin/node')
}

/**
 * Conda writes a package's record after its files, and Node's after those of its libraries.
 * @param {string} prefix
 */
function isComplete(prefix) {
  const records = path.join(prefix, 'conda-meta')
  return (
    existsSync(nodeIn(prefix)) &&
    existsSync(records) &&
    readdirSync(records).some((name) => name.startsWith(`nodejs-${FETCHED_MAJOR}.`))
  )
}

/**
 * Installs beside `prefix` and renames, so that two first starts at once do not spoil each other.
 * @param {string} prefix
 */
async function fetchNode(prefix) {
  if (!isOnPath('micromamba')) {
    throw new Error(`${TOO_OLD} ${INSTALL_NODE}, or install micromamba and Nightdesk will fetch its own.`)
  }
  say(`${TOO_OLD} Fetching Node ${FETCHED_MAJOR} from conda-forge into ${prefix}, once.`)
  const staging = `${prefix}.partial-${process.pid}`
  const where = ['--prefix', staging, '--relocate-prefix', prefix]
  const what = ['--override-channels', '-c', 'conda-forge', `nodejs=${FETCHED_MAJOR}`]
  mkdirSync(path.dirname(prefix), { recursive: true })
  try {
    const created = await succeeds('micromamba', ['create', '--yes', '--quiet', ...where, ...what], ON_STDERR)
    if (isComplete(prefix)) return
    if (!created || !isComplete(staging)) {
      throw new Error(`micromamba could not fetch Node. ${INSTALL_NODE}, or check the network and try again.`)
    }
    rmSync(prefix, { recursive: true, force: true })
    renameSync(staging, prefix)
  } finally {
    rmSync(staging, { recursive: true, force: true })
  }
}

async function handOver() {
  const prefix = path.join(cacheFolder(), 'nightdesk', `node-${FETCHED_MAJOR}`)
  if (process.env[HANDED_OVER]) throw new Error(`${TOO_OLD} Delete ${prefix} and try again.`)
  if (!isComplete(prefix)) await fetchNode(prefix)
  return run(nodeIn(prefix), process.argv.slice(1), {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    env: { ...process.env, [HANDED_OVER]: '1' },
  })
}

/** SIGKILL cannot be passed on, and a run that its operator killed must not go on spending. */
function dieWithLauncher() {
  delete process.env[HANDED_OVER]
  const die = () => void process.kill(process.pid, 'SIGKILL')
  if (!process.connected) die()
  process.on('disconnect', die)
  process.channel?.unref()
}

/**
 * Resolves on a Node that Nightdesk supports, once `prepare` has run there. On an older one it starts
 * the same command again on a fetched Node, and ends as that does.
 * @param {() => Promise<void>} prepare
 */
export async function launch(prepare) {
  try {
    if (!isSupported(process.versions.node)) endAs(await handOver())
    if (process.env[HANDED_OVER]) dieWithLauncher()
    await prepare()
  } catch (error) {
    say(error instanceof Error ? error.message : String(error))
    process.exit(EXIT_NOT_SET_UP)
  }
}
