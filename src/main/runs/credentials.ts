// Which endpoint a run talks to, and with what key.
import { Refusal, messageOf } from '../../shared/errors.ts'
import { webAddress } from '../../shared/fields.ts'
import type { Settings } from '../../shared/settings.ts'

const ANTHROPIC = 'https://api.anthropic.com'
const SERVICE = 'Nightdesk'
/** A locked keychain can wait for ever for a password that nobody is there to type. */
const KEYCHAIN_WAIT_MS = 15_000

export function endpointFor({ endpoint }: Settings): { url: string; fromEnvironment: boolean } {
  const url = process.env.ANTHROPIC_BASE_URL?.trim()
  if (!url) return { url: endpoint ?? ANTHROPIC, fromEnvironment: false }
  if (!webAddress.safeParse(url).success)
    throw new Refusal(`ANTHROPIC_BASE_URL must be an http or https address, not "${url}".`)
  return { url, fromEnvironment: true }
}

/** A key is kept under its endpoint, so that changing the endpoint never sends it somewhere else. */
async function entryFor(url: string) {
  const { AsyncEntry } = await import('@napi-rs/keyring')
  // The other store on Linux, the kernel's, forgets at every restart.
  return new AsyncEntry(SERVICE, new URL(url).origin, { linux: { store: 'secret-service' } })
}

export async function findKey(
  url: string,
): Promise<{ key: string; source: 'environment' | 'keychain' } | undefined> {
  const fromEnvironment = process.env.ANTHROPIC_API_KEY?.trim()
  if (fromEnvironment) return { key: fromEnvironment, source: 'environment' }
  const key = await entryFor(url)
    .then((entry) => entry.getPassword(AbortSignal.timeout(KEYCHAIN_WAIT_MS)))
    .catch(() => null)
  return key ? { key, source: 'keychain' } : undefined
}

export const MISSING_KEY =
  'There is no API key. Set ANTHROPIC_API_KEY, or enter one under Settings in the console. A local server that needs none takes any word.'

function checked(key: string): string {
  if (/^[!-~]+$/.test(key)) return key
  throw new Refusal('The API key has a space or a special character in it. Copy it again, on its own.')
}

export async function requireKey(url: string): Promise<string> {
  const found = await findKey(url)
  if (!found) throw new Refusal(MISSING_KEY)
  return checked(found.key)
}

export async function saveKey(url: string, key: string): Promise<void> {
  checked(key)
  await withKeychain(async () => (await entryFor(url)).setPassword(key))
}

export async function forgetKey(url: string): Promise<void> {
  await withKeychain(async () => (await entryFor(url)).deletePassword())
}

async function withKeychain(work: () => Promise<unknown>): Promise<void> {
  await work().catch((error: unknown) => {
    throw new Refusal(
      `This machine's keychain cannot be used, and a key is never stored anywhere else. Set ANTHROPIC_API_KEY instead. (${messageOf(error)})`,
    )
  })
}
