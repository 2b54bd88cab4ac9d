// The settings and the providers in them, as they are shown and changed.
import { setTimeout } from 'node:timers/promises'
import type { Output } from '../../shared/api/api.ts'
import type { SettingsView } from '../../shared/api/maintenance.ts'
import { Refusal, orProblem } from '../../shared/text/errors.ts'
import { DEFAULT_PROVIDER, type ProviderSettings, type ProviderView } from '../../shared/task/providers.ts'
import { mergeEdits } from '../../shared/task/merge.ts'
import type { Settings } from '../../shared/task/settings.ts'
import { changeSettings, loadSettings, readableSettings, withSetting } from '../config/settings-file.ts'
import { type KeychainReading, readKeys } from '../models/keychain.ts'
import { PRICE_LIST, SUPPLEMENT, SUPPLEMENT_DATE, listedPrices } from '../models/prices.ts'
import {
  isBuiltIn,
  keyIn,
  keyOutsideKeychain,
  originOf,
  providerNamed,
  providerNames,
} from '../models/providers.ts'

const KEYCHAIN_PATIENCE_MS = 1000
const VARIABLE_ONLY = /^\$\{(\w+)\}$/

const entryOf = ({ providers }: Settings, name: string): ProviderSettings | undefined =>
  Object.hasOwn(providers, name) ? providers[name] : undefined

function viewOf(name: string, settings: Settings, keychain?: KeychainReading): ProviderView {
  const { value: provider, problem } = orProblem(() => providerNamed(name, settings))
  const outside = orProblem(() => provider && keyOutsideKeychain(provider))
  const found = outside.value ?? (provider && keychain && keyIn(keychain, provider))
  const endpoint = name === DEFAULT_PROVIDER && settings.endpoint ? { url: settings.endpoint } : undefined
  const entry: ProviderSettings | undefined = entryOf(settings, name) ?? endpoint
  const variable = VARIABLE_ONLY.exec(entry?.key ?? '')?.[1]
  return {
    name,
    api: provider?.api ?? entry?.api ?? 'openai',
    url: provider?.url ?? entry?.url ?? '',
    urlVariable: provider?.urlVariable ?? null,
    isBuiltIn: isBuiltIn(name),
    isFree: provider?.isFree ?? false,
    needsKey: Boolean(provider?.keyVariables.length),
    key: found?.source ?? null,
    keyVariable: variable ?? found?.variable ?? provider?.keyVariables[0] ?? null,
    saved: entry ? { ...entry, key: variable && entry.key } : null,
    problem: problem ?? outside.problem,
  }
}

/** Only those whose key could be there are looked for in the keychain. */
export async function providerViews(settings: Settings, withKeys: boolean): Promise<Output<'providers'>> {
  const names = providerNames(settings)
  const unkeyed = names.map((name) => viewOf(name, settings)).filter(({ key, problem }) => !key && !problem)
  const keychain = withKeys ? await readKeys([...new Set(unkeyed.map(originOf))]) : undefined
  return {
    providers: names.map((name) => viewOf(name, settings, keychain)),
    keychain: keychain?.state ?? null,
  }
}

export async function settingsView(home: string, withKey = true): Promise<SettingsView> {
  const { settings, problem } = readableSettings(home)
  const { providers: _providers, ...shown } = settings
  const { name, version, date } = PRICE_LIST
  const { url, urlVariable, key } = viewOf(DEFAULT_PROVIDER, settings)
  const reading = key || !url || !withKey ? undefined : readKeys([originOf({ url })])
  // A locked keychain must not hold up the whole screen. `providers` waits for it.
  const keychain = await Promise.race([reading, setTimeout(KEYCHAIN_PATIENCE_MS, undefined, { ref: false })])
  return {
    home,
    settings: shown,
    problem,
    endpoint: { url, fromEnvironment: urlVariable !== null },
    key: key ? 'environment' : keychain?.keys.size ? 'keychain' : null,
    listedPrices: {
      source: `${name} ${version}`,
      date,
      models: listedPrices(),
      supplement: { date: SUPPLEMENT_DATE, models: [...SUPPLEMENT.keys()] },
    },
  }
}

type Entry = Record<string, unknown>

/** The form's changes to `base`, made to the entry as it is now. */
function caughtUp(name: string, settings: Settings, typed: Entry, base: Entry | null): Entry {
  const { saved } = viewOf(name, settings)
  if (saved && !base)
    throw new Refusal(`The provider ${name} has just been saved elsewhere. Close this and look at it first.`)
  return saved ? mergeEdits(base ?? {}, typed, saved).merged : typed
}

/** Without `typed`, the provider is taken out. */
export function setProvider(home: string, name: string, typed?: Entry, base?: Entry | null): Promise<void> {
  return changeSettings(home, (written) => {
    const settings = loadSettings(home)
    const before = entryOf(settings, name)
    const entry = typed && base !== undefined ? caughtUp(name, settings, typed, base) : typed
    if (entry && !isBuiltIn(name) && !(entry.api && entry.url))
      throw new Refusal('A provider of your own needs an address and a protocol.')
    const keptKey =
      before?.key && !VARIABLE_ONLY.test(before.key) && before.url === entry?.url ? before.key : undefined
    const value = entry && { ...entry, key: entry.key ?? keptKey }
    const isGone = !entry && !isBuiltIn(name)
    return {
      ...withSetting(written, { key: ['providers', name], value }),
      ...(name === DEFAULT_PROVIDER && { endpoint: undefined }),
      ...(isGone && settings.new_tasks?.provider === name && { new_tasks: undefined }),
    }
  })
}
