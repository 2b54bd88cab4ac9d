import { FileClock, FileText, History, Inbox, Keyboard, Play, Search } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Desk } from '../../shared/api/runs.ts'
import type { Example } from '../../shared/api/tasks.ts'
import { standingOf } from '../../shared/log/endings.ts'
import type { SavedTask } from '../../shared/views/saved-tasks.ts'
import { Badge, ScriptedTag } from '../components/Badge.tsx'
import { formatWhen } from '../components/when.ts'
import { call } from '../data/api.ts'
import { overlay } from '../data/overlay.ts'
import { navigate, runRoute, taskRoute } from '../data/route.ts'
import { tryToOpen } from './opening.tsx'
import { PLACES } from './places.ts'

export interface Entry {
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
  act: () =>
    tryToOpen('start the example', async () =>
      navigate(runRoute((await call('startExample', { name })).run)),
    ),
})

const folded = (text: string): string => text.normalize('NFKD').replaceAll(/\p{M}/gu, '').toLowerCase()

interface Sources {
  desk: Desk | undefined
  tasks: SavedTask[] | undefined
  examples: Example[] | undefined
}

/** Examples come after the search, so that typing and Enter alone never start one. */
export function entriesFor(typed: string, { desk, tasks = [], examples = [] }: Sources): [string, Entry[]][] {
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
          {formatWhen(run.started_at)} <Badge standing={standingOf(run)} />
        </>
      ),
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
    'Saved tasks': matching(saved),
    Actions: matching(ACTIONS),
    Search: search ? [everywhere] : [],
    Examples: matching(examples.map(exampleEntry)),
  }).filter(([, entries]) => entries.length > 0)
}
