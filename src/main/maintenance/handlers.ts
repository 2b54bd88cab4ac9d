import { DEFAULT_PROVIDER } from '../../shared/task/providers.ts'
import type { Handlers } from '../../shared/api/method.ts'
import { MAINTENANCE_API } from '../../shared/api/maintenance.ts'
import { type Provider, checkedKey, originOf, providerNamed, serverOf } from '../models/providers.ts'
import type { Records } from '../store/reader.ts'
import { changeSettings, loadSettings, readableSettings, withSetting } from '../config/settings-file.ts'
import { collect, storageOf } from './storage.ts'
import { deleteKey, readKeys, storeKey } from '../models/keychain.ts'
import { secretNameOf } from '../network/sites.ts'
import { examine, readiness } from './doctor.ts'
import { findTariff } from '../models/prices.ts'
import { listModels } from '../models/connect.ts'
import { providerViews, setProvider, settingsView } from './settings.ts'
import { installOcr, ocrStatus } from '../ocr/setup.ts'
import { testModel } from './model-test.ts'
import { healthCheck } from './provider-checks.ts'

export function handlersFor(records: Records): Handlers<typeof MAINTENANCE_API> {
  const { home } = records.store
  const named = (name = DEFAULT_PROVIDER): Provider => providerNamed(name, loadSettings(home))
  return {
    storage: () => storageOf(records),
    collect: () => collect(records),
    ocr: () => ocrStatus(home),
    installOcr: () => installOcr(home),
    readiness: () => readiness(records.store),
    doctor: (wanted) => examine(records, wanted),

    settings: ({ withKey }) => settingsView(home, withKey),
    changeSettings: ({ changes }) => changeSettings(home, (written) => changes.reduce(withSetting, written)),
    saveSettings: ({ draft }) => changeSettings(home, ({ providers }) => ({ providers, ...draft })),
    providers: ({ withKeys = false }) => providerViews(readableSettings(home).settings, withKeys),
    saveProvider: ({ name, draft, base }) => setProvider(home, name, draft, base),
    removeProvider: ({ name }) => setProvider(home, name),
    async models({ provider }) {
      const settings = loadSettings(home)
      const ids = await listModels(await serverOf(named(provider)))
      return ids.map((model) => ({
        id: model,
        isPriced: findTariff({ provider, model }, settings) !== undefined,
      }))
    },
    testModel: ({ provider, model }) => healthCheck(provider, () => testModel(records, provider, model)),
    saveKey: ({ key, provider }) => storeKey(originOf(named(provider)), checkedKey(key)),
    forgetKey: ({ provider }) => deleteKey(originOf(named(provider))),
    async serviceSecret({ url, variable }) {
      if (Object.hasOwn(process.env, variable)) return 'environment'
      const { state, keys } = await readKeys([secretNameOf(url, variable)])
      return keys.size > 0 ? 'saved' : state
    },
    saveServiceSecret: ({ url, variable, key }) => storeKey(secretNameOf(url, variable), checkedKey(key)),
    forgetServiceSecret: ({ url, variable }) => deleteKey(secretNameOf(url, variable)),
  }
}
