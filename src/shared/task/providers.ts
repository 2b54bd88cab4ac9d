// Where models are served: the providers that are built in, and those of the settings.
import { z } from 'zod'
import { orNumber, text, webAddress, oneOf } from './schema-parts.ts'
import { count } from '../text/units.ts'

/** `openai` is Chat Completions, `responses` is OpenAI's Responses API, and `ollama` is Ollama's own. */
export const PROTOCOL_NAMES = ['anthropic', 'openai', 'responses', 'ollama'] as const
export type ProtocolName = (typeof PROTOCOL_NAMES)[number]

export const DEFAULT_PROVIDER = 'anthropic'
/** Less than this does not hold the system prompt, the tools and a step. */
export const MIN_WINDOW = 4000

export const providerNameSchema = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}._ -]{0,63}$/u, 'must be a short name, such as office')

/** An entry under `providers` in the settings. One for a built-in provider gives only what differs. */
export const providerSettingsSchema = z.strictObject({
  api: oneOf(PROTOCOL_NAMES).optional(),
  url: webAddress.optional(),
  /** Usually `${VARIABLE}`. */
  key: orNumber(text).optional(),
  /** In tokens. Ollama is asked for this window; any other server is taken to have it. */
  window: count(MIN_WINDOW).optional(),
})
export type ProviderSettings = z.output<typeof providerSettingsSchema>

/** `locked` includes one that does not answer. `absent`: this machine has none that Nightdesk can use. */
export type KeychainState = 'ready' | 'locked' | 'absent'

export interface ProviderView {
  name: string
  api: ProtocolName
  /** The address in force. */
  url: string
  /** The environment variable that gave the address, if one did. */
  urlVariable: string | null
  isBuiltIn: boolean
  /** Its models cost nothing unless they are given a price. */
  isFree: boolean
  /** A run is refused without a key. */
  needsKey: boolean
  /** Where its key comes from. The key itself never leaves the main process. */
  key: 'settings' | 'environment' | 'keychain' | null
  /** The environment variable that gives it a key, or would. */
  keyVariable: string | null
  /** Its entry in the settings, if it has one. A key that is written out there is left out. */
  saved: ProviderSettings | null
  /** Why it cannot be used as it is set up. */
  problem: string | null
}

export interface ListedModel {
  id: string
  /** Without a price, a run on it is refused. */
  isPriced: boolean
}
