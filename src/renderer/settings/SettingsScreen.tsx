import type { HealthCheck } from '../../shared/api/maintenance.ts'
import { HEALTH_LOOKS } from '../components/health.ts'
import { Page, Panel } from '../components/Page.tsx'
import { Pending, Problem } from '../components/states.tsx'
import { refreshDesk } from '../data/desk.ts'
import { refreshHealth } from '../data/health.ts'
import { type Query, useQuery } from '../data/hooks.ts'
import { ModelsSection } from './ModelsSection.tsx'
import { PricesSection } from './PricesSection.tsx'
import { useProviders } from './providers.ts'
import { StorageSection } from './StorageSection.tsx'
import { CeilingSection, PagingSection } from './watch.tsx'
import './settings.css'

function Checks({ doctor }: { doctor: Query<HealthCheck[]> }) {
  if (!doctor.value || doctor.error) return <Pending error={doctor.error} retry={doctor.reload} />
  return (
    <ul className="checks">
      {doctor.value.map(({ name, status, detail }) => {
        const { tone, word, Icon } = HEALTH_LOOKS[status]
        return (
          <li key={name}>
            <span className="badge" data-tone={tone}>
              <Icon /> {word}
            </span>
            <strong>{name}</strong>
            <span className="muted prose">{detail}</span>
          </li>
        )
      })}
    </ul>
  )
}

export function SettingsScreen() {
  const settings = useQuery('settings', { withKey: false })
  const doctor = useQuery('doctor', {})
  const providers = useProviders()
  const view = settings.value

  function reload(): void {
    settings.reload()
    doctor.reload()
    providers.reload()
    refreshHealth()
    refreshDesk()
  }

  return (
    <Page
      className="settings"
      title="Settings"
      subtitle={
        view && (
          <>
            Everything is stored in <code>{view.home}</code>
          </>
        )
      }
      actions={
        <button type="button" className="button" onClick={reload}>
          Check again
        </button>
      }
    >
      <Problem>{view?.problem}</Problem>
      <Panel title="Is this machine ready?">
        <Checks doctor={doctor} />
      </Panel>
      <ModelsSection providers={providers} settings={view?.settings} onSaved={reload} />
      {view ? (
        <>
          {' '}
          <CeilingSection view={view} onSaved={reload} />
          <PagingSection view={view} onSaved={reload} />
          <StorageSection />
          <PricesSection view={view} onSaved={reload} />
        </>
      ) : (
        <Pending error={settings.error} retry={settings.reload} />
      )}
    </Page>
  )
}
