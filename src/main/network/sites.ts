// A task's `network` entries, checked and made ready before the run starts.
import { validateHeaderName, validateHeaderValue } from 'node:http'
import type { NetworkEntry } from '../../shared/task/connections.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { loadJsonSchema, type SchemaCheck } from '../config/json-schema.ts'
import { expandVariables } from '../config/variables.ts'
import { hasCredentials, normalAddress, placeHolding, placeOf } from './address.ts'

/** An entry that set one of these could misdirect a request, cut it short or defeat its key. */
const OWN_HEADERS = new Set(['host', 'connection', 'content-length', 'transfer-encoding', 'idempotency-key'])

export interface Site {
  entry: NetworkEntry
  base: URL
  /** Names in lower case, variables filled in. */
  headers: Record<string, string>
  check: SchemaCheck | undefined
}

/** From the keychain, by `secretNameOf`. */
export type SavedSecrets = ReadonlyMap<string, string>

export const secretNameOf = (url: string, variable: string): string => `${new URL(url).origin} (${variable})`

export function sitesOf(entries: NetworkEntry[], saved?: SavedSecrets): Site[] {
  const places = new Set<string>()
  return entries.map((entry) => {
    const base = baseOf(entry)
    const place = placeOf(base)
    if (places.has(place)) throw new Refusal(`network lists ${place} twice. Keep one entry for it.`)
    places.add(place)
    const headers = Object.entries(entry.headers).map(([name, value]) => headerOf(place, name, value, saved))
    const check = entry.schema === undefined ? undefined : loadJsonSchema(entry.schema)
    return { entry, base, headers: Object.fromEntries(headers), check }
  })
}

function baseOf({ url }: NetworkEntry): URL {
  const base = normalAddress(url)
  if (base && hasCredentials(base)) {
    throw new Refusal(
      `The network entry for ${placeOf(base)} has a user name or password in its url. Put them in an Authorization header.`,
    )
  }
  if (url.includes('${')) {
    throw new Refusal(`The network url ${clip(url, 200)} has a variable. Only headers can use variables.`)
  }
  if (base?.pathname.includes('*')) {
    throw new Refusal(`The network url ${clip(url, 200)} has a *. Leave it out: a url covers all below it.`)
  }
  if (base && placeHolding([{ base }], base)) return base
  throw new Refusal(`The network url ${clip(url, 200)} is not a plain http or https address.`)
}

function headerOf(place: string, name: string, written: string, saved?: SavedSecrets): [string, string] {
  const refusal = (cause: string) => new Refusal(`The header "${clip(name, 60)}" for ${place} ${cause}.`)
  if (OWN_HEADERS.has(name.toLowerCase())) throw refusal('is set by Nightdesk. Remove it')
  function secretFor(variable: string): string {
    const secret = saved?.get(secretNameOf(place, variable))
    if (secret) return secret
    throw new Refusal(
      `There is no secret for ${new URL(place).host} yet. Set the variable ${variable} where Nightdesk is started or, if this machine has a keychain, enter it in the task's form and press Save secret.`,
    )
  }
  const value = expandVariables(written, undefined, secretFor).trim()
  try {
    validateHeaderName(name)
    validateHeaderValue(name, value)
  } catch {
    throw refusal('has a character that a header cannot hold, such as a space in its name or a line end')
  }
  return [name.toLowerCase(), value]
}
