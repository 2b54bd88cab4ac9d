import { useState } from 'react'
import type { SettingsView } from '../../shared/api/maintenance.ts'
import { DEFAULT_PROVIDER, type ProviderView } from '../../shared/task/providers.ts'
import { DEFAULT_MODEL } from '../../shared/task/task.ts'
import { Button } from '../components/Button.tsx'
import { Panel } from '../components/layout.tsx'
import { Pending, Problem } from '../components/states.tsx'
import { askAgain, useCall } from '../data/queries.ts'
import { providerRoute, replaceRoute, useRoute } from '../data/route.ts'
import { ProviderDialog } from './ProviderDialog.tsx'
import { ProviderRow } from './ProviderRow.tsx'

/** Asks twice, because a keychain can take many seconds and the list must not wait for it. */
function useProviders() {
  const quick = useCall('providers', {})
  const slow = useCall('providers', { withKeys: true })

  /** A stored key belongs to an address, so an earlier answer holds until that changes. */
  function withStoredKey(provider: ProviderView): ProviderView {
    const full = slow.value?.providers.find(({ name, url }) => name === provider.name && url === provider.url)
    return provider.key === null && full?.key === 'keychain' ? { ...provider, key: 'keychain' } : provider
  }

  return {
    list: quick.value?.providers.map(withStoredKey),
    /** Null until the keychain has answered. */
    keychain: slow.value?.keychain ?? null,
    error: quick.error ?? slow.error,
  }
}

/** `settings` are undefined while they load. */
export function ModelsSection({ settings }: { settings: SettingsView['settings'] | undefined }) {
  const { list, keychain, error } = useProviders()
  const wanted = useRoute().query.get('provider')
  const [adding, setAdding] = useState(false)
  const usual = settings && (settings.new_tasks ?? { provider: DEFAULT_PROVIDER, model: DEFAULT_MODEL })

  return (
    <Panel title="Models">
      <p className="prose">
        {usual && (
          <>
            New tasks start with <code>{usual.model}</code> on {usual.provider}.{' '}
          </>
        )}
        <span className="muted">Nothing here contacts a provider until you ask it to.</span>
      </p>
      {list ? (
        <>
          <div>
            {list.map((provider) => (
              <ProviderRow
                key={provider.name}
                provider={provider}
                keychain={keychain}
                priced={Object.keys(settings?.prices ?? {})}
                usualModel={usual?.provider === provider.name ? usual.model : undefined}
                isWanted={wanted === provider.name}
              />
            ))}
          </div>
          <Problem>{error}</Problem>
          <div className="row">
            <Button onClick={() => setAdding(true)}>Add a provider</Button>
          </div>
          {adding && (
            <ProviderDialog
              taken={list.map(({ name }) => name)}
              onAdded={(name) => replaceRoute(providerRoute(name))}
              onClose={() => setAdding(false)}
            />
          )}
        </>
      ) : (
        <Pending error={error} retry={() => askAgain('providers')} />
      )}
    </Panel>
  )
}
