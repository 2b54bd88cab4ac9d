import { Keyboard, Moon, Search } from 'lucide-react'
import { useEffect } from 'react'
import type { Desk } from '../../shared/api/runs.ts'
import { formatUsd, plural } from '../../shared/text/format.ts'
import { HEALTH_LOOKS } from '../components/Badge.tsx'
import { Meter } from '../components/Meters.tsx'
import { useDesk } from '../data/desk.ts'
import { overlay } from '../data/overlay.ts'
import { useCall } from '../data/queries.ts'
import { PLACES } from './places.ts'
import { PALETTE_KEYS } from './shortcuts.tsx'

function SandboxProof() {
  const check = useCall('readiness', {}).value?.find(({ name }) => name === 'Sandbox')
  if (!check) return null
  const { tone, Icon } = HEALTH_LOOKS[check.status]
  return (
    <a className="place proof" href="#/settings" title={check.detail}>
      <Icon className="toned" data-tone={tone} />
      {check.status === 'ok' ? 'Sandbox proven' : 'Check the sandbox'}
    </a>
  )
}

function Spent({ desk: { spentToday, dailyUsd } }: { desk: Desk }) {
  const label = 'Spent in 24 h'
  return (
    <div className="spent" title="Real spending only. Scripted runs count for nothing.">
      {dailyUsd === null ? (
        <p className="row">
          <span className="muted">{label}</span>
          <strong className="push">{formatUsd(spentToday)}</strong>
        </p>
      ) : (
        <Meter label={label} value={spentToday} limit={dailyUsd} format={formatUsd} />
      )}
    </div>
  )
}

export function Sidebar({ screen }: { screen: string }) {
  const desk = useDesk().value
  const waiting = desk?.approvals.length ?? 0
  const counts: Record<string, number | undefined> = { approvals: waiting, tasks: desk?.lapsedTasks }
  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) Nightdesk` : 'Nightdesk'
  }, [waiting])
  return (
    <aside className="sidebar">
      <p className="brand row">
        <Moon /> Nightdesk
      </p>
      <nav aria-label="Screens">
        {PLACES.map(({ screen: target, label, Icon }) => (
          <a
            key={target}
            className="place"
            title={label}
            href={`#/${target}`}
            aria-current={target === screen ? 'page' : undefined}
          >
            <Icon />
            <span className="place-label">{label}</span>
            {Boolean(counts[target]) && <span className="place-count push">{counts[target]}</span>}
          </a>
        ))}
      </nav>
      <output className="unseen">{waiting > 0 && `${plural(waiting, 'request')} waiting`}</output>
      <footer>
        <button type="button" className="place" onClick={() => overlay.set('palette')}>
          <Search /> Go to… <kbd className="push">{PALETTE_KEYS}</kbd>
        </button>
        <button type="button" className="place" onClick={() => overlay.set('shortcuts')}>
          <Keyboard /> Shortcuts <kbd className="push">?</kbd>
        </button>
        {desk && <Spent desk={desk} />}
        <SandboxProof />
      </footer>
    </aside>
  )
}
