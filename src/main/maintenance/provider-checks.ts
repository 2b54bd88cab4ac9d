// What `doctor` finds of the providers that the operator has set up.
import type { HealthCheck } from '../../shared/api/maintenance.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { formatList, plural } from '../../shared/text/format.ts'
import { DEFAULT_PROVIDER, type ProviderView } from '../../shared/task/providers.ts'
import type { Settings } from '../../shared/task/settings.ts'
import { DEFAULT_MODEL } from '../../shared/task/task.ts'
import { loadSettings, readableSettings } from '../config/settings-file.ts'
import { listModels } from '../models/connect.ts'
import { originOf, providerNamed, serverOf, whyNoKey } from '../models/providers.ts'
import type { Store } from '../store/store.ts'
import { testModel } from './model-test.ts'
import { providerViews } from './settings.ts'
import type { Records } from '../store/reader.ts'

export type Finding = Omit<HealthCheck, 'name'>

/** A check that throws has failed. */
export async function healthCheck(
  name: string,
  check: () => Finding | Promise<Finding>,
): Promise<HealthCheck> {
  try {
    return { name, ...(await check()) }
  } catch (error) {
    return { name, status: 'failed', detail: messageOf(error) }
  }
}

export interface Wanted {
  provider?: string
  model?: string
}

/** A local server counts only once the operator has chosen it, since anything may be at its usual port. */
function isSetUp(
  { name, needsKey, key, saved, urlVariable }: ProviderView,
  { new_tasks }: Settings,
): boolean {
  return needsKey ? key !== null : saved !== null || urlVariable !== null || new_tasks?.provider === name
}

export async function checkKeys({ home }: Store): Promise<Finding> {
  const settings = loadSettings(home)
  const { providers, keychain } = await providerViews(settings, true)
  const problems = providers.flatMap(({ problem }) => problem ?? [])
  if (problems.length > 0) return { status: 'failed', detail: problems.join(' ') }
  const lines = providers
    .filter((view) => isSetUp(view, settings))
    .map((view) =>
      view.key
        ? `A key from the ${view.key} is set for ${view.name}, at ${originOf(view)}.`
        : `${view.name}, at ${originOf(view)}, is used without a key.`,
    )
  if (lines.length > 0) return { status: 'ok', detail: lines.join(' ') }
  const why = whyNoKey(providerNamed(DEFAULT_PROVIDER, settings), keychain ?? 'absent')
  return { status: 'warning', detail: `${why} The examples run without one.` }
}

export async function checkModels(records: Records, wanted: Wanted): Promise<HealthCheck[]> {
  const { settings } = readableSettings(records.store.home)
  const named = wanted.provider ?? (wanted.model && (settings.new_tasks?.provider ?? DEFAULT_PROVIDER))
  const names = named
    ? [providerNamed(named, settings).provider]
    : (await providerViews(settings, true)).providers.flatMap((view) =>
        isSetUp(view, settings) && !view.problem ? [view.name] : [],
      )
  return Promise.all(
    names.map((name) => healthCheck(name, () => checkProvider(records, settings, name, wanted.model))),
  )
}

async function checkProvider(
  records: Records,
  settings: Settings,
  name: string,
  asked?: string,
): Promise<Finding> {
  const chosen = settings.new_tasks?.provider === name ? settings.new_tasks.model : undefined
  const used = (): string | undefined =>
    records.reader.cards().find(({ provider, simulated }) => provider === name && !simulated)?.model
  const model = asked ?? chosen ?? used() ?? (name === DEFAULT_PROVIDER ? DEFAULT_MODEL : undefined)
  if (model) return testModel(records, name, model)
  const provider = providerNamed(name, settings)
  const models = await listModels(await serverOf(provider))
  const [first] = models
  // One picked at random from a seller's list could be its dearest.
  if (first && (provider.isFree || models.length === 1)) return testModel(records, name, first)
  const some = first ? `, such as ${formatList(models.slice(0, 3))}` : ''
  const detail = `It lists ${plural(models.length, 'model')}${some}. Try one: nightdesk doctor --provider ${name} --model NAME`
  return { status: 'warning', detail }
}
