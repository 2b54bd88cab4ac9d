import { useState } from 'react'
import type { SettingsView } from '../../shared/api/maintenance.ts'
import { DEFAULT_PROVIDER } from '../../shared/task/providers.ts'
import { DEFAULT_MODEL } from '../../shared/task/task.ts'
import { Panel } from '../components/Page.tsx'
import { Pending, Problem } from '../components/states.tsx'
import { replaceRoute, useRoute } from '../data/route.ts'
import { ProviderDialog } from './ProviderDialog.tsx'
import { ProviderRow } from './ProviderRow.tsx'
import { type Providers, providerRoute } from './providers.ts'
import type { SavingProps } from './section.ts'

interface ModelsSectionProps extends SavingProps {
  providers: Providers
  /** Undefined while they load. */
  settings: SettingsView['settings'] | undefined
}

export function ModelsSection({ providers, settings, onSaved }: ModelsSectionProps) {
  const { list, keychain, error, reload } = providers
  const wanted = useRoute().query.get('provider')
  const [adding, setAdding] = useState(false)
  const usual = settings && (settings.new_tasks ?? { provider: DEFAULT_PROVIDER, model: DEFAULT_MODEL })

  function onAdded(name: string): void {
    onSaved()
    replaceRoute(providerRoute(name))
  }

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
                onSaved={onSaved}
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
            <button type="button" className="button" onClick={() => setAdding(true)}>
              Add a provider
            </button>
          </div>
          {adding && (
            <ProviderDialog
              taken={list.map(({ name }) => name)}
              onSaved={onAdded}
              onClose={() => setAdding(false)}
            />
          )}
        </>
      ) : (
        <Pending error={error} retry={reload} />
      )}
    </Panel>
  )
}
