// The secrets of a task's web services, saved from its form. Each is in the keychain under the origin that it was
// entered for, so a task that is pointed elsewhere cannot send it there, nor reach a provider's key.
import type { NetworkEntry } from '../../shared/task/connections.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { unsetVariablesIn } from '../config/variables.ts'
import { glanceAtKey, readKeys } from '../models/keychain.ts'
import { type SavedSecrets, secretNameOf } from '../network/sites.ts'

/** What the keychain would have to supply. A variable that is set wins over it. */
const wantedBy = (network: NetworkEntry[]): string[] =>
  network
    .filter(({ url }) => URL.canParse(url))
    .flatMap(({ url, headers }) =>
      Object.values(headers)
        .flatMap((value) => unsetVariablesIn(value))
        .map((variable) => secretNameOf(url, variable)),
    )

export async function savedSecretsOf(network: NetworkEntry[]): Promise<SavedSecrets> {
  const wanted = wantedBy(network)
  if (wanted.length === 0) return new Map()
  const { state, keys } = await readKeys(wanted)
  if (state !== 'locked') return keys
  throw new Refusal(
    `The keychain is locked or does not answer, so the secret for ${wanted.join(', ')} cannot be read from it. Unlock it, or set that variable.`,
  )
}

/** For a preview, which must be quick: a placeholder for each secret that is saved, or that may be. */
export async function placeholdersFor(network: NetworkEntry[]): Promise<SavedSecrets> {
  const placeholders = new Map<string, string>()
  for (const name of wantedBy(network))
    if ((await glanceAtKey(name)) !== false) placeholders.set(name, 'saved')
  return placeholders
}
