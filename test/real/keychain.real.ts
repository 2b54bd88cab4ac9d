// The keychain against gnome-keyring, on a session bus and in a home folder of the test's own.
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { installPrograms } from '../../bin/launcher/system.js'
import { deleteKey, readKeys, storeKey } from '../../src/main/models/keychain.ts'
import { foreseeRefusals } from '../../src/main/tasks/foresight.ts'
import { addTask } from '../../src/main/tasks/saved.ts'
import { listen } from '../e2e/loopback.ts'
import { call, say, scene } from '../support/scene.ts'

const ORIGIN = 'https://models.example'
const OTHER = 'http://127.0.0.1:8080'
const KEY = 'dummy-key'
const LOCKED = { state: 'locked', keys: new Map() }
const SECRETS = 'org.freedesktop.secrets'
const DAEMON = 'gnome-keyring-daemon --foreground --components=secrets'

const run = promisify(execFile)

function scratchHome(): string {
  const home = mkdtempSync(join(tmpdir(), 'nightdesk-keyring-'))
  onTestFinished(() => rmSync(home, { recursive: true, force: true }))
  return home
}

/** Has the session bus in `home` run `command` when `name` is first called. */
function offerService(home: string, name: string, command: string): void {
  const folder = join(home, 'dbus-1/services')
  mkdirSync(folder, { recursive: true })
  writeFileSync(
    join(folder, `${name}.service`),
    `[D-BUS Service]\nName=${name}\nExec=/usr/bin/env ${command}\n`,
  )
}

/** Runs `command` on a new session bus, which the keychain then uses. There is no display to ask on. */
async function startSession(home: string, command: string, input = '') {
  const script = `echo $$ $DBUS_SESSION_BUS_ADDRESS; exec ${command}`
  const session = spawn('dbus-run-session', ['--', 'sh', '-c', script], {
    env: { PATH: process.env.PATH, HOME: home, XDG_DATA_HOME: home, XDG_RUNTIME_DIR: home },
    stdio: ['pipe', 'pipe', 'ignore'],
  })
  const exited = once(session, 'exit')
  session.stdin.end(input)
  const [line] = await once(createInterface(session.stdout), 'line')
  const [pid, address] = line.split(' ')
  vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', address)
  async function end(): Promise<void> {
    if (session.exitCode === null) process.kill(Number(pid), 'SIGKILL')
    await exited
    vi.unstubAllEnvs()
  }
  onTestFinished(end)
  return { pid: Number(pid), end }
}

async function callBus(destination: string, ...message: string[]): Promise<string> {
  return (await run('dbus-send', ['--session', '--print-reply', `--dest=${destination}`, ...message])).stdout
}

/** With the password, the login keyring is made or unlocked. Without it, one that exists stays locked. */
async function startKeyring(home: string, password?: string) {
  const session = await startSession(home, password ? `${DAEMON} --unlock` : DAEMON, password)
  const isUp = () =>
    callBus('org.freedesktop.DBus', '/', 'org.freedesktop.DBus.NameHasOwner', `string:${SECRETS}`)
  await expect.poll(isUp, { timeout: 30_000 }).toContain('true')
  return session
}

const lock = () =>
  callBus(
    SECRETS,
    '/org/freedesktop/secrets',
    'org.freedesktop.Secret.Service.Lock',
    'array:objpath:/org/freedesktop/secrets/collection/login',
  )

describe.runIf(process.platform === 'linux')('gnome-keyring', { timeout: 120_000 }, () => {
  beforeAll(
    () =>
      installPrograms([
        { packageName: 'dbus', programs: ['dbus-run-session'] },
        { packageName: 'gnome-keyring', programs: ['gnome-keyring-daemon'] },
      ]),
    600_000,
  )

  test('unlocked, it saves, replaces, reads and forgets a key, for its own origin only', async () => {
    await startKeyring(scratchHome(), 'password')
    expect(await readKeys([])).toEqual({ state: 'ready', keys: new Map() })
    await storeKey(ORIGIN, 'first-key')
    await storeKey(ORIGIN, KEY)
    expect(await readKeys([OTHER, ORIGIN])).toEqual({ state: 'ready', keys: new Map([[ORIGIN, KEY]]) })
    await deleteKey(ORIGIN)
    await deleteKey(ORIGIN)
    expect(await readKeys([ORIGIN])).toEqual({ state: 'ready', keys: new Map() })
  })

  test('a service’s secret is sent to its own origin, and is in nothing that is stored or shown', async () => {
    await startKeyring(scratchHome(), 'password')
    const secret = 'plainwordsthatlooklikenokey'
    const sent: unknown[] = []
    const vendor = await listen(({ headers }, response) => {
      sent.push(headers.authorization)
      response.end(`You sent ${secret}`)
    })
    const other = await listen((_request, response) => response.end())
    onTestFinished(() => [vendor, other].forEach(({ close }) => close()))
    const [url, variable] = [`${vendor.address}/orders`, 'SECRET_VENDOR']
    const network = [{ url, headers: { Authorization: `Bearer \${${variable}}` } }]
    const s = await scene({
      task: { network, schedule: '0 2 * * *' },
      script: [call('http_request', { url }), say()],
    })
    const { draft } = await s.call('readTask', { path: s.taskFile })
    const obstacles = async (changed = {}) =>
      (await s.call('previewTask', { path: s.taskFile, draft: { ...draft, ...changed } })).obstacles.join()

    async function foreseen(): Promise<string | undefined> {
      const file = addTask(s.host, s.taskFile)
      await foreseeRefusals(s.host.store)()
      return s.host.store.tasks.timetableOf(file).lack
    }

    // A provider's key for the same origin is not the service's.
    await storeKey(vendor.address, KEY)
    await expect(s.start()).rejects.toThrow(/no secret for.*SECRET_VENDOR/)
    expect(await s.call('serviceSecret', { url, variable })).toBe('ready')
    expect(await foreseen()).toContain('no secret for')
    await s.call('saveServiceSecret', { url, variable, key: secret })
    expect(await s.call('serviceSecret', { url, variable })).toBe('saved')
    expect(await obstacles()).toBe('')
    expect(await foreseen()).toBeUndefined()
    expect(await obstacles({ network: [{ ...network[0], url: other.address }] })).toContain('no secret for')

    const { run: id } = await s.run()
    expect(sent).toEqual([`Bearer ${secret}`])
    expect(JSON.stringify(s.events(id))).toContain('You sent')
    expect(JSON.stringify([s.events(id), s.api.turns.map(({ raw }) => raw)])).not.toContain(secret)

    await s.call('forgetServiceSecret', { url, variable })
    expect(await obstacles()).toContain('no secret for')
    await s.call('saveServiceSecret', { url, variable, key: secret })
    await lock()
    await expect(s.start()).rejects.toThrow(/keychain is locked/)
  })

  test('a key that 0.1.0 stored still opens', async () => {
    await startKeyring(scratchHome(), 'password')
    const store = `new (require('@napi-rs/keyring').Entry)('Nightdesk', '${ORIGIN}', { linux: { store: 'secret-service' } }).setPassword('${KEY}')`
    await run(process.execPath, ['--eval', store], { cwd: import.meta.dirname })
    expect((await readKeys([ORIGIN])).keys.get(ORIGIN)).toBe(KEY)
  })

  test('locked, it says so, and has the key again once it is unlocked', async () => {
    const home = scratchHome()
    const first = await startKeyring(home, 'password')
    await storeKey(ORIGIN, KEY)
    await lock()
    expect(await readKeys([OTHER, ORIGIN])).toEqual(LOCKED)
    await expect(storeKey(OTHER, KEY)).rejects.toThrow(/locked.*Unlock it/)
    await expect(deleteKey(ORIGIN)).rejects.toThrow(/locked.*Unlock it/)
    await first.end()

    const afterRestart = await startKeyring(home)
    expect(await readKeys([ORIGIN])).toEqual(LOCKED)
    await afterRestart.end()

    await startKeyring(home, 'password')
    expect((await readKeys([ORIGIN])).keys.get(ORIGIN)).toBe(KEY)
  })

  test('waiting for a password that nobody types, it is locked at the deadline', async () => {
    const home = scratchHome()
    // In place of the password dialog, a program that answers nothing and ends with the bus.
    offerService(home, 'org.gnome.keyring.SystemPrompter', 'dbus-monitor member=Nothing')
    const { pid } = await startKeyring(home, 'password')
    await storeKey(ORIGIN, KEY)
    await lock()
    const started = Date.now()
    expect(await readKeys([ORIGIN])).toEqual(LOCKED)
    expect(Date.now() - started).toBeGreaterThan(14_000)
    expect(Date.now() - started).toBeLessThan(20_000)
    // Giving up on the dialog has not brought the daemon down.
    await lock()
    expect(process.kill(pid, 0)).toBe(true)
  })

  test('a daemon that never answers is locked', async () => {
    const { pid } = await startKeyring(scratchHome(), 'password')
    await storeKey(ORIGIN, KEY)
    process.kill(pid, 'SIGSTOP')
    expect(await readKeys([ORIGIN])).toEqual(LOCKED)
    await expect(storeKey(ORIGIN, KEY)).rejects.toThrow(/does not answer/)
    process.kill(pid, 'SIGCONT')
    expect((await readKeys([ORIGIN])).keys.get(ORIGIN)).toBe(KEY)
  })

  test('a daemon with no keyring refuses a key as absent', async () => {
    await startKeyring(scratchHome())
    await expect(storeKey(ORIGIN, KEY)).rejects.toThrow(/no keychain/)
  })

  test('a bus with no keychain on it, and then no bus, are absent', async () => {
    const home = scratchHome()
    offerService(home, SECRETS, 'false')
    const session = await startSession(home, 'sleep 120')
    expect((await readKeys([ORIGIN])).state).toBe('absent')
    await session.end()

    vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', `unix:path=${join(home, 'bus')}`)
    expect((await readKeys([ORIGIN])).state).toBe('absent')
    vi.unstubAllEnvs()
  })
})
