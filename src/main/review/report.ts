// The morning report, from the log and from what the operator has noted beside it.
import { roundedUsd, sum } from '../../shared/text/numbers.ts'
import { endingAsItStands, whatIsLeft } from '../../shared/views/account.ts'
import { type Need, byEnd, needsOf } from '../../shared/views/attention.ts'
import { LEFT_WAITING, describeDeadline, describeOrigin } from '../../shared/views/decisions.ts'
import { folderOf } from '../../shared/views/folder.ts'
import { FLAG_TITLES, unseenFlags } from '../../shared/log/flags.ts'
import { clip, iso, localTime, plural } from '../../shared/text/format.ts'
import { applyEvent, replay } from '../../shared/log/reducer.ts'
import {
  type Listed,
  MAX_LISTED,
  type MorningReport,
  type PendingDecision,
  REPORTED,
  type ReportedRun,
  type StillUnknown,
} from '../../shared/views/report.ts'
import { troublesOf } from '../../shared/views/saved-tasks.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { Approval, DeskCard } from '../../shared/views/summary.ts'
import { otherCosts } from './other-costs.ts'
import { Pace } from '../workspace/pace.ts'
import { listTasks } from '../tasks/inventory.ts'
import { skippedUnknown } from '../tasks/new-items.ts'
import { readSaved, savedFiles } from '../tasks/saved.ts'
import type { Records } from '../store/reader.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { millisecondsOf } from '../../shared/text/units.ts'

const MAX_QUOTED = 600
const GRAVEST_FIRST = Object.keys(FLAG_TITLES)

/** A blocked run's detail is in the model's words, which belong in a quotation. */
const BLOCKED = 'The model reported that it could not go on.'

function accountOf({ reason, detail, answer, needs }: DeskCard, state: RunState): string | null {
  const why = [...state.loops.values()].find(({ blocked }) => blocked)?.blocked?.why ?? detail
  const said = reason === 'blocked' ? [why, needs].filter(Boolean).join(' — ') : answer
  return said ? clip(said, MAX_QUOTED) : null
}

/** Flags have a section of their own. */
function decisionsOn(card: DeskCard): PendingDecision[] {
  const { run, name, detail, left } = card
  const of = pick(card, ['started_at', 'ended_at', 'forked_from'])
  const decisions: Record<
    Exclude<Need, 'flags'>,
    [kind: PendingDecision['kind'], text: string, verb: string]
  > = {
    halt: ['halt', card.reason === 'blocked' ? BLOCKED : detail, 'show'],
    trial: ['trial', detail, 'resume'],
    apply: ['staged', card.folder_detail + (card.unfinished ? ` Left: ${card.unfinished}` : ''), 'diff'],
    undo: ['folder', left, 'undo'],
    kept: ['folder', left, 'kept'],
  }
  return needsOf(card).flatMap((need) => {
    if (need === 'flags') return []
    const [kind, text, verb] = decisions[need]
    return { kind, name, text, of, route: `/runs/${run}`, command: `nightdesk ${verb} ${run}` }
  })
}

function describeRequest(request: Approval): string {
  const { question, preview, isInterrupted } = request
  const outlook = isInterrupted ? LEFT_WAITING : describeDeadline(request, localTime)
  const asked = question ? clip(question.text, MAX_QUOTED) : `${preview.title}.`
  return [asked, `${describeOrigin(request, localTime)}.`, outlook].filter(Boolean).join(' ')
}

function pendingDecisions(records: Records, cards: DeskCard[]): PendingDecision[] {
  const { reader, store } = records
  return [
    ...reader.approvals().map((request): PendingDecision => ({
      kind: 'approval',
      name: request.runName,
      text: describeRequest(request),
      route: `/approvals/${request.id}`,
      command: 'nightdesk approvals',
    })),
    ...cards.flatMap(decisionsOn),
    ...store.pages.undelivered().map(({ run, title, tries, error }): PendingDecision => ({
      kind: 'page',
      name: run ? store.runs.nameOf(run) : title,
      text: `It did not reach the webhook in ${plural(tries, 'try', 'tries')}: ${error}`,
      route: '/',
      command: 'nightdesk doctor --page',
    })),
    ...listTasks(records).flatMap((task) =>
      troublesOf(task, localTime).map((text): PendingDecision => ({
        kind: 'schedule',
        name: task.name,
        text,
        route: '/tasks',
        command: 'nightdesk tasks',
      })),
    ),
  ]
}

const listed = <Entry>(all: Entry[], most = MAX_LISTED): Listed<Entry> => ({
  entries: all.slice(0, most),
  total: all.length,
})

const reasons = (all: { item: string; why: string }[], most?: number): ReportedRun['unknown'] =>
  listed(
    all.map(({ item, why }) => ({ item, why: clip(why, MAX_QUOTED) })),
    most,
  )

function pick<Whole, Key extends keyof Whole>(whole: Whole, keys: readonly Key[]): Pick<Whole, Key> {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- `fromEntries` forgets its keys.
  return Object.fromEntries(keys.map((key) => [key, whole[key]])) as Pick<Whole, Key>
}

/** Null if the run has been deleted meanwhile. */
async function reportOn(
  { store }: Records,
  card: DeskCard,
  { since, spent }: { since: number; spent: number },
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
  const { ending } = state
  const unseen = unseenFlags(card)
  const now = folderOf(state)
  const { files, ignored } = now
  return {
    ...pick(card, REPORTED),
    ending:
      ending?.reason === 'blocked'
        ? endingAsItStands(state, { ...ending, detail: BLOCKED }, now)
        : card.detail,
    left: whatIsLeft({ ...state, needs: null }, card.unknown, now).left,
    said: accountOf(card, state),
    unknown: reasons(card.unknown),
    set_aside: reasons(card.set_aside),
    flags: listed(unseen.toSorted((a, b) => GRAVEST_FIRST.indexOf(a.kind) - GRAVEST_FIRST.indexOf(b.kind))),
    seen_flags: card.flags.length - unseen.length,
    changes: listed(files.map(({ what, path, from }) => ({ what, path, from }))),
    ignored,
    // The store's ledger, which the total comes from, has no simulated spending.
    usd_in_period: Math.max(0, roundedUsd(card.simulated ? card.usd - usdBefore : spent)),
  }
}

async function stillUnknown(records: Records, runs: ReportedRun[]): Promise<StillUnknown[]> {
  const reported = new Set(runs.map(({ run }) => run))
  const tasks: StillUnknown[] = []
  for (const path of savedFiles(records.store)) {
    const { name, task } = readSaved(records.store, path)
    const earlier = (task ? await skippedUnknown(records, task, path) : [])
      .filter(({ run }) => !reported.has(run))
      .toSorted((a, b) => b.at - a.at)
      .map(({ path: item, why }) => ({ item, why: why ?? '' }))
    // Listed whole, since the runs that could show the rest may have been deleted.
    if (earlier.length > 0) tasks.push({ name, path, unknown: reasons(earlier, Infinity) })
  }
  return tasks
}

/** A date without a zone is local time. NaN if there is no such date. */
function dateOf(text: string): number {
  const [, day, time = '00:00', zone = ''] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i.exec(text) ?? []
  // Date.parse would take 30 February for a day in March.
  const isDay = day && new Date(day).toJSON()?.startsWith(day)
  return isDay ? Date.parse(`${day}T${time}${zone.toUpperCase()}`) : NaN
}

export function startOfPeriod(text: string, now: number): number {
  const ago = millisecondsOf(text)
  const at = ago > 0 ? Math.max(0, now - ago) : dateOf(text.trim())
  if (Number.isNaN(at))
    throw new Refusal(
      `"${clip(text, 60)}" is not a time or a date. Write it like 12h, 7d, 2026-03-05 or "2026-03-05 22:00".`,
    )
  if (at > now) throw new Refusal(`${localTime(at)} is in the future.`)
  return at
}

/** `period` is a duration or a date. Trials are among the other costs. */
export async function morningReport(records: Records, period: string): Promise<MorningReport> {
  const now = records.clock.now()
  const since = startOfPeriod(period, now)
  const spent = records.store.spend.byRunSince(since - 1)
  const usd = roundedUsd(sum([...spent.values()].map((part) => part.usd)))
  const { cards = [], trials = [] } = Object.groupBy(records.reader.cards().toSorted(byEnd), ({ trial }) =>
    trial ? 'trials' : 'cards',
  )
  const isInPeriod = ({ status, at }: DeskCard): boolean => status !== 'ended' || at >= since
  const decisions = pendingDecisions(records, cards)
  const pace = new Pace()
  const runs: ReportedRun[] = []
  for (const card of cards.filter(isInPeriod)) {
    const reported = await reportOn(records, card, { since, spent: spent.get(card.run)?.usd ?? 0 }, pace)
    if (!reported) continue
    runs.push(reported)
    spent.delete(card.run)
  }
  return {
    since: iso(since),
    until: iso(now),
    decisions,
    runs,
    still_unknown: await stillUnknown(records, runs),
    other_costs: otherCosts(records.store, spent, trials.filter(isInPeriod)),
    usd,
  }
}
