import { Command } from 'cmdk'
import { FileClock, FileText, History, Inbox, Keyboard, Play, ScanSearch, Search } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Desk } from '../../shared/api/runs.ts'
import type { Example } from '../../shared/api/tasks.ts'
import { plural } from '../../shared/text/format.ts'
import { countToReview } from '../../shared/views/item-values.ts'
import type { SavedTask } from '../../shared/views/saved-tasks.ts'
import { Badge, ScriptedTag } from '../components/Badge.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { Exact } from '../components/Exact.tsx'
import { Problem } from '../components/states.tsx'
import { formatWhen } from '../components/when.ts'
import { call } from '../data/api.ts'
import { useDesk } from '../data/desk.ts'
import { closeOverlay, overlay } from '../data/overlay.ts'
import { useCall } from '../data/queries.ts'
import { navigate, reviewRoute, runRoute, showRun, taskRoute } from '../data/route.ts'
import { tryToOpen } from './opening.tsx'
import { PLACES } from './places.ts'

interface Entry {
  id: string
  label: string
  /** More words that find it. */
  also?: string
  icon?: ReactNode
  aside?: ReactNode
  act: () => void
}

const OFFERED_AT_FIRST = 8
const OFFERED_IN_A_SEARCH = 30

const OTHER_NAMES: Record<string, string> = {
  report: 'morning',
  runs: 'history',
  evals: 'suites trials',
  settings: 'preferences',
}

const ACTIONS = (
  [
    ['open-task', 'Open a task file…', FileText],
    ['open-log', 'Open a saved log…', FileClock],
    ['shortcuts', 'Show the keyboard shortcuts', Keyboard],
  ] as const
).map(([id, label, Icon]): Entry => ({ id, label, icon: <Icon />, act: () => overlay.set(id) }))

const link = (route: string, entry: Omit<Entry, 'id' | 'act'>): Entry => ({
  id: route,
  act: () => navigate(route),
  ...entry,
})

const exampleEntry = ({ name, title }: Example): Entry => ({
  id: `example ${name}`,
  label: `Start the example: ${title}`,
  also: name,
  icon: <Play />,
  aside: <ScriptedTag />,
  act: () => tryToOpen('start the example', () => call('startExample', { name }).then(showRun)),
})

const folded = (text: string): string => text.normalize('NFKD').replaceAll(/\p{M}/gu, '').toLowerCase()

interface Sources {
  desk: Desk | undefined
  tasks: SavedTask[] | undefined
  examples: Example[] | undefined
}

/** Examples come after the search, so that typing and Enter alone never start one. */
function entriesFor(typed: string, { desk, tasks = [], examples = [] }: Sources): [string, Entry[]][] {
  const search = typed.trim()
  const words = folded(search).split(/\s+/)
  const matching = (entries: Entry[] = []): Entry[] =>
    entries
      .filter(({ label, also = '' }) => words.every((word) => folded(`${label} ${also}`).includes(word)))
      .slice(0, search ? OFFERED_IN_A_SEARCH : OFFERED_AT_FIRST)

  const screens = PLACES.map(({ screen, label, letter, Icon }) =>
    link(`/${screen}`, { label, also: OTHER_NAMES[screen], icon: <Icon />, aside: <kbd>G {letter}</kbd> }),
  )
  const requests = desk?.approvals.map(({ id, runName, preview }) =>
    link(`/approvals/${id}`, { label: `${runName}: ${preview.title}`, icon: <Inbox /> }),
  )
  const runs = desk?.runs.map((run) =>
    link(runRoute(run.run), {
      label: run.name,
      also: run.run,
      icon: <History />,
      aside: (
        <>
          {formatWhen(run.started_at)} <Badge standing={run.standing} />
        </>
      ),
    }),
  )
  const reviews = desk?.runs
    .filter((run) => run.items && (search || countToReview(run) > 0))
    .map((run) =>
      link(reviewRoute(run.run), {
        label: `Review: ${run.name}`,
        icon: <ScanSearch />,
        aside: `${formatWhen(run.started_at)} · ${plural(countToReview(run), 'item')} waiting`,
      }),
    )
  const saved = tasks.map(({ path, name }) => link(taskRoute(path), { label: name, icon: <FileText /> }))
  const everywhere = link(`/runs?q=${encodeURIComponent(search.toWellFormed())}`, {
    label: `Search all runs for “${search}”`,
    icon: <Search />,
  })

  return Object.entries({
    Screens: matching(screens),
    'Waiting for you': matching(requests),
    Runs: matching(runs),
    Reviews: matching(reviews),
    'Saved tasks': matching(saved),
    Actions: matching(ACTIONS),
    Search: search ? [everywhere] : [],
    Examples: matching(examples.map(exampleEntry)),
  }).filter(([, entries]) => entries.length > 0)
}

function Row({ entry: { id, label, icon, aside, act } }: { entry: Entry }) {
  function choose(): void {
    closeOverlay()
    act()
  }
  return (
    <Command.Item className="row" value={id} onSelect={choose}>
      {icon}
      <span className="truncate">
        <Exact>{label}</Exact>
      </span>
      {aside && <span className="row muted push">{aside}</span>}
    </Command.Item>
  )
}

/** It opens a request for reading; nothing typed here can decide one. */
export function Palette() {
  const desk = useDesk().value
  const tasks = useCall('tasks', {})
  const examples = useCall('examples', {})
  const [search, setSearch] = useState('')
  const groups = entriesFor(search, { desk, tasks: tasks.value, examples: examples.value })

  return (
    <Dialog title="Go to" onClose={closeOverlay}>
      <Command className="palette stack" label="Go to" shouldFilter={false} vimBindings={false} loop>
        <Command.Input
          data-first
          className="input"
          placeholder="A screen, a run, a task, or words to search every run for"
          value={search}
          onValueChange={setSearch}
        />
        <Command.List>
          {groups.map(([heading, entries]) => (
            <Command.Group key={heading} heading={heading}>
              {entries.map((entry) => (
                <Row key={entry.id} entry={entry} />
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
      <Problem>{tasks.error ?? examples.error}</Problem>
    </Dialog>
  )
}
