import { Command, defaultFilter } from 'cmdk'
import { type ReactNode, useState } from 'react'
import { standingOf } from '../../shared/endings.ts'
import { Badge } from '../components/Badge.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { Exact } from '../components/Exact.tsx'
import { formatWhen } from '../components/when.ts'
import { useDesk } from '../data/desk.ts'
import { navigate, runRoute } from '../data/route.ts'
import { PLACES } from './places.ts'

const RUNS_OFFERED = 30

/** Only ever goes somewhere: nothing typed here can decide or start anything. */
export function Palette({ onClose }: { onClose: () => void }) {
  const { runs = [], approvals = [] } = useDesk().value ?? {}
  const [search, setSearch] = useState('')
  const matches = (words: string): boolean => search === '' || defaultFilter(words, search) > 0

  function entry(route: string, content: ReactNode): ReactNode {
    const go = (): void => {
      onClose()
      navigate(route)
    }
    return (
      <Command.Item key={route} className="row" value={route} onSelect={go}>
        {content}
      </Command.Item>
    )
  }

  const groups = {
    Screens: PLACES.filter(({ label }) => matches(label)).map(({ screen, label, Icon }) =>
      entry(
        `/${screen}`,
        <>
          <Icon /> {label}
        </>,
      ),
    ),
    'Waiting for you': approvals
      .filter(({ runName, preview }) => matches(`${runName} ${preview.title}`))
      .map(({ id, runName, preview }) =>
        entry(
          `/approvals/${id}`,
          <span className="truncate">
            {runName}: <Exact>{preview.title}</Exact>
          </span>,
        ),
      ),
    Runs: runs
      .filter((run) => matches(run.name) || run.run.startsWith(search))
      .slice(0, RUNS_OFFERED)
      .map((run) =>
        entry(
          runRoute(run.run),
          <>
            <span className="truncate">{run.name}</span>
            <span className="muted push">{formatWhen(run.started_at)}</span>
            <Badge standing={standingOf(run)} />
          </>,
        ),
      ),
  }

  return (
    <Dialog title="Go to" onClose={onClose}>
      <Command className="palette stack" label="Go to" shouldFilter={false} vimBindings={false} loop>
        <Command.Input
          data-first
          className="input"
          placeholder="A screen, a request or a run"
          value={search}
          onValueChange={setSearch}
        />
        <Command.List>
          <Command.Empty className="empty">Nothing has that name.</Command.Empty>
          {Object.entries(groups).map(
            ([heading, entries]) =>
              entries.length > 0 && (
                <Command.Group key={heading} heading={heading}>
                  {entries}
                </Command.Group>
              ),
          )}
        </Command.List>
      </Command>
    </Dialog>
  )
}
