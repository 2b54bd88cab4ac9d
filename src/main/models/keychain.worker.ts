import { messageOf } from '../../shared/text/errors.ts'
import { type KeychainReply, type KeychainRequest, requestSchema } from './keychain.ts'

const SERVICE = 'Nightdesk'
/** Asked for when there is no origin to read, to learn whether a keychain is there. No key is kept under it. */
const PROBE = 'probe'

/**
 * The library's error codes do not tell a locked keychain from a missing one, so its words have to. These are
 * Secret Service's and D-Bus's, then those of macOS.
 */
const LOCKED =
  /\blocked|prompt|did not receive a reply|timed out|timeout|interaction is not allowed|cancell?ed|passphrase/i

async function entryFor(origin: string) {
  // Loaded here, so that a platform without a build of it reads as having no keychain.
  const { AsyncEntry } = await import('@napi-rs/keyring')
  // The other store on Linux, the kernel's, forgets at every restart.
  return new AsyncEntry(SERVICE, origin, { linux: { store: 'secret-service' } })
}

/** One at a time, so that a locked keychain asks for its password once. */
async function read(origins: string[]): Promise<[string, string][]> {
  const keys: [string, string][] = []
  for (const origin of new Set(origins.length > 0 ? origins : [PROBE])) {
    const key = await (await entryFor(origin)).getPassword()
    if (key) keys.push([origin, key])
  }
  return keys
}

async function answer(request: KeychainRequest): Promise<KeychainReply> {
  try {
    if (request.action === 'read') return { state: 'ready', keys: await read(request.origins) }
    const entry = await entryFor(request.origin)
    await (request.action === 'store' ? entry.setPassword(request.key) : entry.deletePassword())
    return { state: 'ready', keys: [] }
  } catch (error) {
    const message = messageOf(error)
    // D-Bus follows its cause with a paragraph of guesses.
    return { state: LOCKED.test(message) ? 'locked' : 'absent', cause: message.replace(/\. .*/s, '') }
  }
}

// An ordinary exit would wait for the native call.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'))
process.on('message', (message) => {
  void answer(requestSchema.parse(message)).then((reply) => process.send?.(reply))
})
