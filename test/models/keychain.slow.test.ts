import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { type Socket, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { deleteKey, readKeys, storeKey } from '../../src/main/models/keychain.ts'
import { Refusal } from '../../src/shared/text/errors.ts'

const ORIGIN = 'https://models.example'
const KEYCHAIN = new URL('../../src/main/models/keychain.ts', import.meta.url).href

/** Points the keychain at a socket of the test's own, where nothing listens yet. */
function scratchBus(): string {
  const folder = mkdtempSync(join(tmpdir(), 'nightdesk-bus-'))
  const socket = join(folder, 'bus')
  vi.stubEnv('DBUS_SESSION_BUS_ADDRESS', `unix:path=${socket}`)
  onTestFinished(() => {
    vi.unstubAllEnvs()
    rmSync(folder, { recursive: true, force: true })
  })
  return socket
}

/** A bus that takes connections and never answers. Returns those that are open. */
async function silentBus(): Promise<Set<Socket>> {
  const callers = new Set<Socket>()
  const server = createServer((socket) => {
    callers.add(socket.resume())
    socket.on('close', () => callers.delete(socket))
  })
  await once(server.listen(scratchBus()), 'listening')
  onTestFinished(() => void server.close())
  return callers
}

// Elsewhere nothing can stand between the library and the developer's own keychain.
describe.runIf(process.platform === 'linux')('the keychain', () => {
  test('is absent with no session bus, and a key is refused with the other way to give one', async () => {
    scratchBus()
    expect(await readKeys([ORIGIN])).toEqual({ state: 'absent', keys: new Map() })
    expect((await readKeys([])).state).toBe('absent')
    const refusal = await storeKey(ORIGIN, 'dummy-key').catch((error: unknown) => error)
    expect(refusal).toBeInstanceOf(Refusal)
    expect(String(refusal)).toMatch(/no keychain.*environment variable/)
    expect(String(refusal)).not.toContain('dummy-key')
  })

  test('is locked when it does not answer, and nothing is left waiting for it', async () => {
    const callers = await silentBus()
    expect(await readKeys([ORIGIN], 2000)).toEqual({ state: 'locked', keys: new Map() })
    await expect(storeKey(ORIGIN, 'dummy-key', 1000)).rejects.toThrow(/locked.*Unlock it/)
    await expect(deleteKey(ORIGIN, 1000)).rejects.toThrow(/locked.*Unlock it/)
    await expect.poll(() => callers.size).toBe(0)
  })

  test('that does not answer lets the process exit', async () => {
    await silentBus()
    const script = `console.log((await (await import('${KEYCHAIN}')).readKeys(['${ORIGIN}'], 2000)).state)`
    const flags = ['--input-type=module', '--eval', script]
    const { stdout } = await promisify(execFile)(process.execPath, flags, { timeout: 20_000 })
    expect(stdout).toBe('locked\n')
  })
})
