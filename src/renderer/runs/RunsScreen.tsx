import { useState } from 'react'
import { standingOf } from '../../shared/endings.ts'
import { plural } from '../../shared/format.ts'
import type { RunCard } from '../../shared/summary.ts'
import { LOOKS } from '../components/Badge.tsx'
import { Choices } from '../components/Field.tsx'
import { Page } from '../components/Page.tsx'
import { RunList } from '../components/RunList.tsx'
import { Empty } from '../components/states.tsx'

const ALL = 'All'

export function RunsScreen({ runs }: { runs: RunCard[] }) {
  const [filter, setFilter] = useState(ALL)
  const runsThatAre = (standing: string): RunCard[] =>
    runs.filter((run) => standing === ALL || standingOf(run) === standing)
  const options = [ALL, ...Object.keys(LOOKS)]
    .filter((value) => runsThatAre(value).length > 0 || value === filter)
    .map((value) => ({ value, label: `${value} ${runsThatAre(value).length}` }))
  const shown = runsThatAre(filter)

  return (
    <Page title="Runs" subtitle={`${plural(runs.length, 'run')}, newest first`}>
      {runs.length > 0 && <Choices label="Standing" value={filter} options={options} onChange={setFilter} />}
      {shown.length > 0 ? (
        <RunList key={filter} runs={shown} />
      ) : (
        <Empty title={filter === ALL ? 'Nothing has run yet' : `No run is ${filter.toLowerCase()}`}>
          <a className="button" href="#/new">
            Start a run
          </a>
        </Empty>
      )}
    </Page>
  )
}
