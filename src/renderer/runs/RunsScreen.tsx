import { formatCount, plural } from '../../shared/text/format.ts'
import { byEnd } from '../../shared/views/attention.ts'
import type { DeskCard } from '../../shared/views/summary.ts'
import { LOOKS } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { Checkbox, Choices } from '../components/Field.tsx'
import { Screen } from '../components/layout.tsx'
import { RunList } from '../components/RunList.tsx'
import { Empty } from '../components/states.tsx'
import { overlay } from '../data/overlay.ts'
import { replaceRoute, useRoute } from '../data/route.ts'
import { SearchResults } from './SearchResults.tsx'
import './runs.css'

const ALL = 'All'

/** The search and the filters live in the route, so that Back returns to them. */
function useFilters() {
  const { query } = useRoute()
  function set(name: 'q' | 'standing' | 'task' | 'flagged', value: string): void {
    const next = new URLSearchParams(query)
    if (value) next.set(name, value)
    else next.delete(name)
    replaceRoute(next.size > 0 ? `/runs?${next}` : '/runs')
  }
  return {
    isSearching: query.has('q'),
    text: query.get('q') ?? '',
    standing: query.get('standing') ?? ALL,
    task: query.get('task') ?? '',
    flagged: query.has('flagged'),
    set,
  }
}

function History({ runs, hasAny }: { runs: DeskCard[]; hasAny: boolean }) {
  if (runs.length > 0) return <RunList runs={runs} />
  return (
    <Empty title={hasAny ? 'No run fits these filters' : 'Nothing has run yet'}>
      <a className="button" href={hasAny ? '#/runs' : '#/new'}>
        {hasAny ? 'Show every run' : 'Start a run'}
      </a>
    </Empty>
  )
}

export function RunsScreen({ runs }: { runs: DeskCard[] }) {
  const { isSearching, text, standing, task, flagged, set } = useFilters()
  const fitting = runs
    .filter((run) => (!task || run.name === task) && (!flagged || run.flags.length > 0))
    .toSorted(byEnd)
  const byStanding = new Map<string, DeskCard[]>([
    [ALL, fitting],
    ...Map.groupBy(fitting, (run) => run.standing),
  ])
  const options = [ALL, ...Object.keys(LOOKS)]
    .filter((value) => byStanding.has(value) || value === standing)
    .map((value) => [value, `${value} ${formatCount(byStanding.get(value)?.length ?? 0)}`] as const)
  const shown = byStanding.get(standing) ?? []
  const tasks = new Set([...runs.map(({ name }) => name), task || []].flat())
  const filters = JSON.stringify([standing, task, flagged])

  return (
    <Screen
      title="Runs"
      subtitle={`${plural(runs.length, 'run')}, newest first`}
      actions={<Button onClick={() => overlay.set('open-log')}>Open a saved log…</Button>}
    >
      {runs.length > 0 && (
        <search className="stack">
          <input
            className="input"
            type="search"
            aria-label="Search every run"
            placeholder="Search for a word, or part of a file name"
            spellCheck={false}
            // oxlint-disable-next-line jsx-a11y/no-autofocus -- Only where the person came here to search.
            autoFocus={isSearching}
            value={text}
            onChange={({ target }) => set('q', target.value)}
          />
          <div className="row wrap">
            <Choices
              label="Standing"
              value={standing}
              options={Object.fromEntries(options)}
              onChange={(value) => set('standing', value === ALL ? '' : value)}
            />
            <select
              className="input task-filter"
              aria-label="Task"
              value={task}
              onChange={({ target }) => set('task', target.value)}
            >
              <option value="">Every task</option>
              {[...tasks].toSorted(new Intl.Collator('en', { numeric: true }).compare).map((name) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </select>
            <Checkbox checked={flagged} onChange={() => set('flagged', flagged ? '' : '1')}>
              Flagged
            </Checkbox>
          </div>
        </search>
      )}
      {text.trim() && shown.length > 0 ? (
        <SearchResults key={filters} text={text} runs={shown} isFiltered={shown.length < runs.length} />
      ) : (
        <History key={filters} runs={shown} hasAny={runs.length > 0} />
      )}
    </Screen>
  )
}
