import { Fragment, useState } from 'react'
import { formatCount, plural } from '../../shared/text/format.ts'
import { MAX_MATCHES, type Match, type Source } from '../../shared/views/search.ts'
import type { DeskCard } from '../../shared/views/summary.ts'
import { Badge } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { Exact } from '../components/Exact.tsx'
import { Empty, Pending, Problem } from '../components/states.tsx'
import { formatWhen, useInterval } from '../components/when.ts'
import { useCall } from '../data/queries.ts'
import { runRoute } from '../data/route.ts'

const TYPING_MS = 120
const ASK_AGAIN_MS = 1000
const MATCHES_AT_ONCE = 50
const MATCHES_A_RUN = 5

const SOURCES: Record<Source, string> = {
  task: 'The task',
  model: 'The model',
  result: 'A result',
  files: 'Files changed',
  note: 'Your note',
  check: 'A check',
  summary: 'A summary',
  ending: 'The ending',
}

function MatchList({ matches }: { matches: Match[] }) {
  const rows = matches.map(({ run, step, source, excerpt, marks }) => (
    <li key={step} className="match-row">
      <a className="stretched" href={`#${runRoute(run, step)}`}>
        {step > 0 ? `Step ${formatCount(step)}` : 'Start'}
      </a>
      <span className="muted">{SOURCES[source]}</span>
      <p className="mono">
        {marks.map(([start, end], index) => (
          <Fragment key={start}>
            <Exact>{excerpt.slice(marks[index - 1]?.[1] ?? 0, start)}</Exact>
            <mark className="found">
              <Exact>{excerpt.slice(start, end)}</Exact>
            </mark>
          </Fragment>
        ))}
        <Exact>{excerpt.slice(marks.at(-1)?.[1] ?? 0)}</Exact>
      </p>
    </li>
  ))
  return <ul className="matches">{rows}</ul>
}

function MoreButton({ onClick }: { onClick: () => void }) {
  return (
    <Button className="more-matches" onClick={onClick}>
      More in this run
    </Button>
  )
}

/** `first` stands in until the longer list has come. */
function EveryMatch({ text, run, first }: { text: string; run: string; first: Match[] }) {
  const [limit, setLimit] = useState(MATCHES_AT_ONCE)
  const { value, error } = useCall('search', { text, limit, runs: [run] })
  return (
    <>
      <MatchList matches={value?.matches ?? first} />
      <Problem>{error}</Problem>
      {value?.more && limit < MAX_MATCHES && (
        <MoreButton onClick={() => setLimit(Math.min(MAX_MATCHES, limit * 2))} />
      )}
    </>
  )
}

function RunMatches(props: { text: string; card: DeskCard; matches: Match[]; hasMore: boolean }) {
  const { text, card, matches, hasMore } = props
  const [openedFor, setOpenedFor] = useState<string>()
  return (
    <section className="panel run-matches">
      <header className="row">
        <Badge standing={card.standing} />
        <h2 className="truncate">
          <a href={`#${runRoute(card.run)}`}>{card.name}</a>
        </h2>
        <time className="muted push">{formatWhen(card.started_at)}</time>
      </header>
      {openedFor === text ? (
        <EveryMatch text={text} run={card.run} first={matches} />
      ) : (
        <>
          <MatchList matches={matches} />
          {hasMore && <MoreButton onClick={() => setOpenedFor(text)} />}
        </>
      )}
    </section>
  )
}

export function SearchResults(props: { text: string; runs: DeskCard[]; isFiltered: boolean }) {
  const { text, runs, isFiltered } = props
  const [limit, setLimit] = useState(MATCHES_AT_ONCE)
  const only = isFiltered ? runs.map(({ run }) => run) : undefined
  const found = useCall(
    'search',
    { text, limit, perRun: MATCHES_A_RUN, runs: only, trials: false },
    { delayMs: TYPING_MS },
  )
  const { value, error, stale, reload } = found

  // It asks again while the index is behind, and when the runs have moved on.
  const events = runs.reduce((sum, { seq }) => sum + seq, 0)
  const [eventsAsked, setEventsAsked] = useState(events)
  const isDue = !stale && !error && (events !== eventsAsked || Boolean(value?.behind))
  useInterval(isDue ? ASK_AGAIN_MS : null, () => {
    setEventsAsked(events)
    reload()
  })

  if (!value || error) return <Pending error={error} retry={reload} />
  const { more, moreIn, behind } = value
  // The answer can be older than the list of runs, or newer.
  const listed = new Set(runs.map(({ run }) => run))
  const matches = value.matches.filter(({ run }) => listed.has(run))
  const byRun = Map.groupBy(matches, ({ run }) => run)
  if (matches.length === 0 && behind === 0)
    return (
      <Empty title="Nothing matches">
        Every word must be in the same reply or result. Try fewer words{isFiltered && ', or fewer filters'}.
      </Empty>
    )
  return (
    <>
      <output className="muted">
        {more || moreIn.length > 0 ? 'More than ' : ''}
        {plural(matches.length, 'match', 'matches')}
        {!more && ` in ${plural(byRun.size, 'run')}`}
        {behind > 0 && `. Still reading ${plural(behind, 'run')}…`}
      </output>
      {runs.map((card) => {
        const own = byRun.get(card.run)
        const hasMore = moreIn.includes(card.run)
        return own && <RunMatches key={card.run} text={text} card={card} matches={own} hasMore={hasMore} />
      })}
      {more && limit < MAX_MATCHES && (
        <Button onClick={() => setLimit(Math.min(MAX_MATCHES, limit * 2))}>Show older matches</Button>
      )}
    </>
  )
}
