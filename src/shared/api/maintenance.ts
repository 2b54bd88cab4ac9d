// This machine: its settings, providers, storage and health.
import { z } from 'zod'
import { draft, method } from './method.ts'
import type { KeychainState, ListedModel, ProviderView } from '../task/providers.ts'
import type { Price } from '../task/task.ts'
import type { Settings } from '../task/settings.ts'

export interface HealthCheck {
  name: string
  status: 'ok' | 'warning' | 'failed'
  /** What was found and, unless all is well, the cure. */
  detail: string
}

export interface SettingsView {
  home: string
  /** Without `providers`, which may hold keys. */
  settings: Omit<Settings, 'providers'>
  /** Set when settings.yaml cannot be read; `settings` then holds the defaults. */
  problem: string | null
  /** The address in force, and whether ANTHROPIC_BASE_URL set it. */
  endpoint: { url: string; fromEnvironment: boolean }
  /** Where the key comes from. The key itself never leaves the main process. */
  key: 'environment' | 'keychain' | null
  /** `models` are Anthropic's and OpenAI's. Those in `supplement` are not in the list yet, and are ours. */
  listedPrices: {
    source: string
    date: string
    models: Record<string, Price>
    supplement: { date: string; models: string[] }
  }
}

export interface Storage {
  home: string
  logBytes: number
  snapshotBytes: number
  /** Staged copies and the examples' folders. */
  workBytes: number
  /** The weights, and the text that was read from scans. */
  ocrBytes: number
  /** What deleting each run would free, about. */
  runs: Record<string, number>
}

export const totalBytes = ({ logBytes, snapshotBytes, workBytes, ocrBytes }: Storage): number =>
  logBytes + snapshotBytes + workBytes + ocrBytes

export interface OcrStatus {
  state: 'absent' | 'installing' | 'ready' | 'broken'
  detail: string
  /** NIGHTDESK_OCR_MODELS is set, so a download would not be used. */
  fromEnvironment: boolean
  downloadBytes: number
  receivedBytes: number
}

const provider = z.string().trim().min(1).max(200)
const key = z.string().trim().min(1).max(4096)
/** A service's address, and the variable that its headers name. */
const secret = { url: z.url({ protocol: /^https?$/ }).max(2000), variable: z.string().regex(/^\w{1,300}$/) }

/** `key` is a path, such as prices and a model's name. Without `value` it is removed. */
const settingChange = z.strictObject({
  key: z.array(z.string()).min(1).max(8),
  value: z.unknown().optional(),
})
export type SettingChange = z.output<typeof settingChange>

export const MAINTENANCE_API = {
  storage: method({}).returns<Storage>(),
  collect: method({}).returns<{ freedBytes: number }>(),

  /** Without `withKey: false` it asks the keychain, for up to a second. */
  settings: method({ withKey: z.boolean().optional() }).returns<SettingsView>(),
  /** Whatever these do not name stays as the file has it now. */
  changeSettings: method({ changes: z.array(settingChange).max(100) }).returns(),
  /** Replaces them all, except that a draft without `providers` leaves those as they are. */
  saveSettings: method({ draft }).returns(),
  /** Built-in ones first. Without `withKeys` the keychain is not asked, and its keys do not show. */
  providers: method({ withKeys: z.boolean().optional() }).returns<{
    providers: ProviderView[]
    keychain: KeychainState | null
  }>(),
  /** Adds or replaces its entry in the settings. A key that is written out there stays while the address does. */
  saveProvider: method({
    name: provider,
    draft,
    /** The entry as it was shown, so that only what differs from it changes. Null if there was none. */
    base: draft.nullable().optional(),
  }).returns(),
  /** A built-in one goes back to how it came. */
  removeProvider: method({ name: provider }).returns(),
  /** Asks the provider. Fails with the cause if it cannot be reached. */
  models: method({ provider }).returns<ListedModel[]>(),
  /** Makes one real tool call, which is paid for. */
  testModel: method({ provider, model: z.string().trim().min(1).max(200) }).returns<HealthCheck>(),
  /** `provider` is `anthropic` by default. */
  saveKey: method({ key, provider: provider.optional() }).returns(),
  forgetKey: method({ provider: provider.optional() }).returns(),
  /** Where a web service's secret would come from, or else the keychain's state. It is never given out. */
  serviceSecret: method(secret).returns<'environment' | 'saved' | KeychainState>(),
  saveServiceSecret: method({ ...secret, key }).returns(),
  forgetServiceSecret: method(secret).returns(),

  /** It contacts nothing. */
  ocr: method({}).returns<OcrStatus>(),
  /** Downloads the weights, and answers when they are in use. Meanwhile `ocr` gives its progress. */
  installOcr: method({}).returns<OcrStatus>(),

  /** The checks of `doctor` that touch neither the keychain nor the network. */
  readiness: method({}).returns<HealthCheck[]>(),
  /** It spends nothing and contacts nothing, unless it is to send a test `page` or to try `models`. */
  doctor: method({
    page: z.boolean().optional(),
    models: z.strictObject({ provider: provider.optional(), model: z.string().optional() }).optional(),
  }).returns<HealthCheck[]>(),
}
