// What the service says of itself, so that other processes can tell what it lacks.
import { orProblem } from '../../shared/text/errors.ts'
import { SECOND } from '../../shared/text/units.ts'
import { readableSettings } from '../config/settings-file.ts'
import { readKeys } from '../models/keychain.ts'
import { originOf, providerNamed, providerNames } from '../models/providers.ts'
import type { Records } from '../store/reader.ts'
import { writeRecord } from './presence.ts'
import { programVersion } from '../package-paths.ts'
import { namesSetIn } from './variables.ts'

const KEYCHAIN_WAIT_MS = 5 * SECOND

/** `own` is the environment that it was started with. The record is written at once, and again when the keychain has answered. */
export async function publishRecord({ store }: Records, own: NodeJS.ProcessEnv): Promise<void> {
  const { home } = store
  const record = {
    pid: process.pid,
    version: programVersion(),
    variables: namesSetIn(own),
    path: own.PATH ?? '',
  }
  try {
    writeRecord(home, { ...record, canReadKeychain: null })
    const { settings } = readableSettings(home)
    const origins = providerNames(settings).flatMap(
      (name) => orProblem(() => originOf(providerNamed(name, settings))).value ?? [],
    )
    const { state } = await readKeys(origins, KEYCHAIN_WAIT_MS)
    writeRecord(home, { ...record, canReadKeychain: state === 'ready' })
  } catch (error) {
    store.diagnostics.reporter('The service cannot describe itself')(error)
  }
}
