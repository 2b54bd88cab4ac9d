import type { HealthCheck } from '../../shared/api/maintenance.ts'
import { HEALTH_LOOKS, Label } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { Sentence } from '../components/Exact.tsx'
import { Panel, Screen } from '../components/layout.tsx'
import { Pending, Problem } from '../components/states.tsx'
import { type Answer, useCall } from '../data/queries.ts'
import { ModelsSection } from './ModelsSection.tsx'
import { OcrSection } from './OcrSection.tsx'
import { PricesSection } from './PricesSection.tsx'
import { refreshSettings } from './saving.ts'
import { CeilingSection, PagingSection, StorageSection } from './sections.tsx'
import { ServiceSection } from './ServiceSection.tsx'
import './settings.css'

function Checks({ doctor }: { doctor: Answer<HealthCheck[]> }) {
  if (!doctor.value || doctor.error) return <Pending error={doctor.error} retry={doctor.reload} />
  return (
    <ul className="checks">
      {doctor.value.map(({ name, status, detail }) => (
        <li key={name}>
          <Label {...HEALTH_LOOKS[status]} />
          <strong>{name}</strong>
          <span className="muted prose">
            <Sentence>{detail}</Sentence>
          </span>
        </li>
      ))}
    </ul>
  )
}

export function SettingsScreen() {
  const settings = useCall('settings', { withKey: false })
  const doctor = useCall('doctor', {})

  const view = settings.value

  return (
    <Screen
      className="settings"
      title="Settings"
      subtitle={
        view && (
          <>
            Everything is stored in <code>{view.home}</code>
          </>
        )
      }
      actions={<Button onClick={refreshSettings}>Check again</Button>}
    >
      <Problem>{view?.problem}</Problem>
      <Panel title="Is this machine ready?">
        <Checks doctor={doctor} />
      </Panel>
      <ModelsSection settings={view?.settings} />
      <ServiceSection />
      <OcrSection />
      {view ? (
        <>
          <CeilingSection view={view} />
          <PagingSection view={view} />
          <StorageSection />
          <PricesSection view={view} />
        </>
      ) : (
        <Pending error={settings.error} retry={settings.reload} />
      )}
    </Screen>
  )
}
