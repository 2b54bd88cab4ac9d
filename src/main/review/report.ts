// The morning report, from the log and from what the operator has noted beside it.
import { whatIsLeft } from '../../shared/views/account.ts'
import { isHalt, standingOf } from '../../shared/log/endings.ts'
import { isFolder, netChanges, withRenames } from '../../shared/log/files.ts'
import { FLAG_TITLES, unseenFlags } from '../../shared/log/flags.ts'
import { clip, plural, localTime } from '../../shared/text/format.ts'
import { applyEvent, replay } from '../../shared/log/reducer.ts'
import {
  type Listed,
  MAX_LISTED,
  type MorningReport,
  type PendingDecision,
  type ReportedRun,
} from '../../shared/views/report.ts'
import { warningsOf } from '../../shared/views/saved-tasks.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { DeskCard } from '../../shared/views/summary.ts'
import { Pace } from '../workspace/pace.ts'
import type { Host } from '../runs/host.ts'
import { startOfPeriod } from './period.ts'
import { listTasks } from '../tasks/inventory.ts'

const MAX_QUOTED = 600
const GRAVEST_FIRST = Object.keys(FLAG_TITLES)

/** A blocked run's detail is in the model's words, which belong in a quotation. */
const endingOf = ({ reason, detail }: DeskCard): string =>
  reason === 'blocked' ? 'The model reported that it could not go on.' : detail

function accountOf({ reason, detail, answer, needs }: DeskCard, state: RunState): string | null {
  const why = [...state.loops.values()].find(({ blocked }) => blocked)?.blocked?.why ?? detail
  const said = reason === 'blocked' ? [why, needs].filter(Boolean).join(' — ') : answer
  return said ? clip(said, MAX_QUOTED) : null
}

function decisionsOn(card: DeskCard): PendingDecision[] {
  const { run, name } = card
  if (card.status !== 'ended' || card.dismissed) return []
  const decision = (kind: PendingDecision['kind'], text: string, verb: string): PendingDecision => ({
    kind,
    name,
    text,
    route: `/runs/${run}`,
    command: `nightdesk ${verb} ${run}`,
  })
  return [
    isHalt(card) && decision('halt', endingOf(card), 'show'),
    card.awaitsGoAhead && decision('trial', card.detail, 'resume'),
    card.staged && decision('staged', 'Its changes wait to be applied to the folder.', 'diff'),
  ].filter((found) => found !== false)
}

function pendingDecisions(host: Host, cards: DeskCard[]): PendingDecision[] {
  const { reader, store } = host
  return [
    ...reader.approvals().map(({ id, runName, preview }): PendingDecision => ({
      kind: 'approval',
      name: runName,
      text: preview.title,
      route: `/approvals/${id}`,
      command: 'nightdesk approvals',
    })),
    ...cards.flatMap(decisionsOn),
    ...store.pages.undelivered().map(({ run, tries, error }): PendingDecision => ({
      kind: 'page',
      name: store.runs.nameOf(run),
      text: `It did not reach the webhook in ${plural(tries, 'try', 'tries')}: ${error}`,
      route: '/',
      command: 'nightdesk doctor --page',
    })),
    ...listTasks(host).flatMap((task) =>
      warningsOf({ ...task, namesakes: [] }, localTime).map((text): PendingDecision => ({
        kind: 'schedule',
        name: task.name,
        text,
        route: '/tasks',
        command: 'nightdesk tasks',
      })),
    ),
  ]
}

const listed = <Entry>(all: Entry[]): Listed<Entry> => ({
  entries: all.slice(0, MAX_LISTED),
  total: all.length,
})

const reasons = (all: { item: string; why: string }[]): ReportedRun['unknown'] =>
  listed(all.map(({ item, why }) => ({ item, why: clip(why, MAX_QUOTED) })))

/** Null if the run has been deleted meanwhile. */
async function reportOn(
  { store }: Host,
  card: DeskCard,
  since: number,
  pace: Pace,
): Promise<ReportedRun | null> {
  let state: RunState | undefined
  let usdBefore = 0
  for (const event of store.log.events(card.run)) {
    if (event.seq > card.seq) break
    if (state) applyEvent(state, event)
    else state = replay([event])
    if (event.at < since || event.type === 'run.forked') usdBefore = state.spent.usd
    if (pace.isDue()) await pace.rest()
  }
  if (!state) return null
  const { run, name, done, folder, staged, steps, worked_ms, usd, simulated } = card
  const unseen = unseenFlags(card)
  const files = withRenames(netChanges(state.changes)).filter(
    ({ before, after }) => !isFolder(after ?? before),
  )
  return {
    run,
    name,
    standing: standingOf(card),
    ending: endingOf(card),
    done,
    left: whatIsLeft({ ...state, needs: null }, card.unknown),
    said: accountOf(card, state),
    unknown: reasons(card.unknown),
    set_aside: reasons(card.set_aside),
    flags: listed(unseen.toSorted((a, b) => GRAVEST_FIRST.indexOf(a.kind) - GRAVEST_FIRST.indexOf(b.kind))),
    seen_flags: card.flags.length - unseen.length,
    folder,
    changes: listed(files.map(({ what, path, from }) => ({ what, path, from }))),
    staged,
    steps,
    worked_ms,
    usd,
    usd_in_period: Math.max(0, Number((usd - usdBefore).toFixed(8))),
    simulated,
  }
}

/** `period` is a duration or a date. Trials count only towards `usd`. */
export async function morningReport(host: Host, period: string): Promise<MorningReport> {
  const now = host.clock.now()
  const since = startOfPeriod(period, now)
  const cards = host.reader.cards().filter(({ trial }) => !trial)
  const decisions = pendingDecisions(host, cards)
  const usd = Number(host.store.spend.since(since - 1).spent.toFixed(8))
  const pace = new Pace(new AbortController().signal)
  const runs: ReportedRun[] = []
  for (const card of cards.filter(({ status, at }) => status !== 'ended' || at >= since)) {
    const reported = await reportOn(host, card, since, pace)
    if (reported) runs.push(reported)
  }
  return { since: new Date(since).toISOString(), until: new Date(now).toISOString(), decisions, runs, usd }
}
