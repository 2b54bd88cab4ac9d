// How a service is signed in to, and the headers that the task file holds for that. They name a variable, never a secret.
import { type Draft, asText } from '../draft.ts'

export interface SignIn {
  /** `none`, `token` or `key`. */
  way: string
  /** For a key. */
  header: string
  variable: string
}

const USUAL_HEADER = 'X-API-Key'

/** From the whole host, so that no variable that is set for another service is picked up by chance. */
export const variableFor = (url: string): string =>
  `SECRET_${(URL.parse(url)?.hostname || 'service').replace(/\W+/g, '_').toUpperCase()}`

export function headersOf({ way, header, variable }: SignIn): Draft | undefined {
  if (way === 'token') return { Authorization: `Bearer \${${variable}}` }
  return way === 'key' ? { [header]: `\${${variable}}` } : undefined
}

/** Undefined for headers that say more. */
export function signInOf(headers: Draft, url: string): SignIn | undefined {
  const [only, other] = Object.entries(headers)
  if (!only) return { way: 'none', header: USUAL_HEADER, variable: variableFor(url) }
  const [header, value] = only
  const [, bearer, variable] = /^(Bearer )?\$\{(\w+)\}$/.exec(asText(value)) ?? []
  if (other || !variable) return undefined
  if (!bearer) return { way: 'key', header, variable }
  return header === 'Authorization' ? { way: 'token', header: USUAL_HEADER, variable } : undefined
}
