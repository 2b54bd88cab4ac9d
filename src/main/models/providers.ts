// Which server a provider's name stands for, and with what key.
import { Refusal } from '../../shared/text/errors.ts'
import { webAddress } from '../../shared/task/schema-parts.ts'
import { formatList } from '../../shared/text/format.ts'
import { DEFAULT_PROVIDER, type KeychainState, type ProtocolName } from '../../shared/task/providers.ts'
import type { Settings } from '../../shared/task/settings.ts'
import { expandVariables } from '../config/variables.ts'
import { type KeychainReading, readKeys } from './keychain.ts'
import type { Server } from './protocol.ts'

/** Anything shorter is a placeholder for a server that needs none, and may be any word. */
export const SHORTEST_KEY = 12

interface BuiltIn {
  api: ProtocolName
  url: string
  urlVariable?: string
  /** The first that is set gives the key. A provider that has any needs a key. */
  keyVariables?: string[]
  isFree?: true
}

const BUILT_IN = new Map<string, BuiltIn>([
  [
    'anthropic',
    {
      api: 'anthropic',
      url: 'https://api.anthropic.com',
      urlVariable: 'ANTHROPIC_BASE_URL',
      keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    },
  ],
  [
    'openai',
    {
      api: 'openai',
      url: 'https://api.openai.com/v1',
      urlVariable: 'OPENAI_BASE_URL',
      keyVariables: ['OPENAI_API_KEY'],
    },
  ],
  [
    'openrouter',
    { api: 'openai', url: 'https://openrouter.ai/api/v1', keyVariables: ['OPENROUTER_API_KEY'] },
  ],
  ['ollama', { api: 'ollama', url: 'http://127.0.0.1:11434', urlVariable: 'OLLAMA_HOST', isFree: true }],
  ['llama.cpp', { api: 'openai', url: 'http://127.0.0.1:8080', isFree: true }],
])

export interface Provider extends Omit<Server, 'key'> {
  /** The variable that gave the address, if one did. */
  urlVariable?: string
  keyVariables: string[]
  /** As it stands in the settings. */
  writtenKey?: string
  window?: number
  isBuiltIn: boolean
  isFree: boolean
}

export const providerNames = ({ providers }: Settings): string[] => [
  ...new Set([...BUILT_IN.keys(), ...Object.keys(providers)]),
]

export const isBuiltIn = (name: string): boolean => BUILT_IN.has(name)

const variable = (name?: string): string | undefined => (name && process.env[name]?.trim()) || undefined

export function providerNamed(name: string, settings: Settings): Provider {
  const builtIn = BUILT_IN.get(name)
  const saved = Object.hasOwn(settings.providers, name) ? settings.providers[name] : undefined
  if (!builtIn && !saved) {
    throw new Refusal(
      `There is no provider called "${name}". There are ${formatList(providerNames(settings))}; add another under Settings, or to \`providers\` in settings.yaml.`,
    )
  }
  const urlVariable = !saved?.url && variable(builtIn?.urlVariable) ? builtIn?.urlVariable : undefined
  const endpoint = name === DEFAULT_PROVIDER ? settings.endpoint : undefined
  const url = saved?.url ?? (urlVariable && addressIn(urlVariable)) ?? endpoint ?? builtIn?.url
  const api = saved?.api ?? builtIn?.api
  if (!url || !api)
    throw new Refusal(
      `The provider "${name}" in the settings needs both \`api\` (openai or anthropic) and \`url\`.`,
    )
  const isOfficial = builtIn !== undefined && !builtIn.isFree && originOf({ url }) === originOf(builtIn)
  return {
    provider: name,
    // Another address for OpenAI is usually a server that has only Chat Completions.
    api: name === 'openai' && isOfficial && !saved?.api ? 'responses' : api,
    url,
    urlVariable,
    isOfficial,
    keyVariables: builtIn?.keyVariables ?? [],
    writtenKey: saved?.key,
    window: saved?.window,
    isBuiltIn: builtIn !== undefined,
    isFree: builtIn?.isFree ?? false,
  }
}

export const originOf = ({ url }: { url: string }): string => new URL(url).origin

function addressIn(name: string): string {
  const text = variable(name) ?? ''
  const url = name === 'OLLAMA_HOST' ? ollamaAddress(text) : text
  if (webAddress.safeParse(url).success) return url
  throw new Refusal(`${name} must be an http or https address, not "${text}".`)
}

/** Ollama also takes a bare host, a bare port, and the address that its server listens on. */
function ollamaAddress(typed: string): string {
  const text = typed.replace(/^["']|["']$/g, '')
  const hasScheme = text.includes('://')
  const url = URL.parse(hasScheme ? text : `http://${text.replace(/^(?=:\d+$)/, '127.0.0.1')}`)
  if (!url) return text
  if (!hasScheme && !/:\d+(\/|$)/.test(text)) url.port = '11434'
  if (url.hostname === '0.0.0.0') url.hostname = '127.0.0.1'
  if (url.hostname === '[::]') url.hostname = '[::1]'
  return url.href.replace(/\/$/, '')
}

export interface FoundKey {
  key: string
  source: 'settings' | 'environment' | 'keychain'
  variable?: string
}

/** From the settings, else from the environment. Throws a Refusal if the settings name a variable that is not set. */
export function keyOutsideKeychain({ provider, writtenKey, keyVariables }: Provider): FoundKey | undefined {
  const written = writtenKey && expandVariables(writtenKey, `The provider "${provider}"`).trim()
  if (written) return { key: written, source: 'settings' }
  const name = keyVariables.find(variable)
  const key = variable(name)
  return key ? { key, source: 'environment', variable: name } : undefined
}

/** A key is kept under its server's origin, so that changing the address never sends it somewhere else. */
export function keyIn({ keys }: KeychainReading, provider: Provider): FoundKey | undefined {
  const key = keys.get(originOf(provider))
  return key ? { key, source: 'keychain' } : undefined
}

export function whyNoKey({ provider, keyVariables: [name] }: Provider, state: KeychainState): string {
  if (state === 'locked')
    return `The keychain is locked or does not answer, so a key for ${provider} cannot be read from it. Unlock it, or set ${name}.`
  const cure = state === 'ready' ? 'Enter one under Models in Settings, or set' : 'Set'
  return `There is no API key for ${provider}. ${cure} ${name} where Nightdesk is started. A model on this machine needs none: choose ollama or llama.cpp as the provider.`
}

export function checkedKey(key: string): string {
  if (/^[!-~]+$/.test(key)) return key
  throw new Refusal('The API key has a space or a special character in it. Copy it again, on its own.')
}

export async function serverOf(provider: Provider): Promise<Server> {
  let found = keyOutsideKeychain(provider)
  if (!found) {
    const keychain = await readKeys([originOf(provider)])
    found = keyIn(keychain, provider)
    if (!found && provider.keyVariables.length > 0) throw new Refusal(whyNoKey(provider, keychain.state))
  }
  const { provider: name, api, url, isOfficial } = provider
  return { provider: name, api, url, isOfficial, key: found && checkedKey(found.key) }
}

/** The keys that stand in the environment, whichever provider a run uses. None may reach a model or the log. */
export const keysInEnvironment = (): string[] =>
  [...BUILT_IN.values()]
    .flatMap(({ keyVariables = [] }) => keyVariables.flatMap((name) => variable(name) ?? []))
    .filter((key) => key.length >= SHORTEST_KEY)
