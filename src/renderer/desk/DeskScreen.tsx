import type { Desk } from '../../shared/api/runs.ts'
import { formatCount, formatUsd } from '../../shared/text/format.ts'
import { byEnd, needsOf } from '../../shared/views/attention.ts'
import { type SavedTask, troublesOf } from '../../shared/views/saved-tasks.ts'
import type { DeskCard } from '../../shared/views/summary.ts'
import { ApprovalCard } from '../approvals/Request.tsx'
import { usePointerInside, useSteadyList } from '../approvals/steady.ts'
import { Button } from '../components/Button.tsx'
import { Screen, Section } from '../components/layout.tsx'
import { NEAR_LIMIT } from '../components/Meters.tsx'
import { RunList } from '../components/RunList.tsx'
import { Caution } from '../components/states.tsx'
import { formatWhen } from '../components/when.ts'
import { useTasks } from '../data/tasks.ts'
import { EndedCard } from './EndedCard.tsx'
import { FirstStart } from './FirstStart.tsx'
import { PagesCard } from './PagesCard.tsx'
import { ScheduleCard } from './ScheduleCard.tsx'
import './desk.css'

const FINISHED_SHOWN = 12

const NEW_RUN = (
  <a className="button primary" href="#/new">
    New run
  </a>
)

const NUMBERS = ['No', 'One', 'Two', 'Three', 'Four', 'Five', 'Six', 'Seven', 'Eight', 'Nine']

const needsAttention = (run: DeskCard): boolean => needsOf(run).length > 0

const isTroubled = ({ next, missed, refused }: SavedTask): boolean =>
  next?.at === null || missed !== null || refused !== null

function headline(needs: number): string {
  if (needs === 0) return 'Nothing needs you'
  return `${NUMBERS[needs] ?? formatCount(needs)} ${needs === 1 ? 'thing needs' : 'things need'} you`
}

function tally(runs: DeskCard[]): string {
  const counts = { running: 0, waiting: 0, halted: 0, 'to review': 0, finished: 0 }
  for (const run of runs) {
    if (run.status !== 'ended') counts[run.status] += 1
    else if (needsAttention(run)) counts[run.halted ? 'halted' : 'to review'] += 1
    else counts.finished += 1
  }
  return Object.entries(counts)
    .flatMap(([word, count]) => (count > 0 ? [`${formatCount(count)} ${word}`] : []))
    .join(', ')
}

function Ceiling({ desk: { spentToday, dailyUsd } }: { desk: Desk }) {
  if (dailyUsd === null || spentToday < dailyUsd * NEAR_LIMIT) return null
  return (
    <Caution>{`${formatUsd(spentToday)} of the daily ceiling of ${formatUsd(dailyUsd)} is spent. A run halts when its next step could pass it.`}</Caution>
  )
}

export function DeskScreen({ desk }: { desk: Desk }) {
  const { approvals, undelivered } = desk
  const runs = desk.runs.toSorted(byEnd)
  const tasks = useTasks(desk).value ?? []
  const postponed = tasks.filter((task) => task.next?.kind === 'postponed' && !isTroubled(task))
  const [overCards, cardHandlers] = usePointerInside()
  const [overRuns, runHandlers] = usePointerInside()
  // A schedule that waits for the decision on its first items is part of that run's card.
  const waitingOn = (run: DeskCard): SavedTask | undefined =>
    tasks.find(({ next, last }) => next?.kind === 'waits' && last?.run === run.run)
  const merged = new Set(runs.filter(needsAttention).map(waitingOn))
  // An interrupted run's request stands for the run, and offers Resume itself.
  const asking = new Set(approvals.map(({ run }) => run))
  const needs = [
    ...approvals.map((approval) => ({ id: approval.id, approval })),
    ...runs
      .filter((run) => needsAttention(run) && !asking.has(run.run))
      .toSorted((a, b) => Number(b.halted) - Number(a.halted))
      .map((ended) => ({ id: ended.run, ended })),
    ...tasks.filter((task) => isTroubled(task) && !merged.has(task)).map((task) => ({ id: task.path, task })),
    ...(undelivered.length > 0 ? [{ id: 'undelivered', pages: undelivered }] : []),
  ]
  // A new card would push the lists down, so it waits while the pointer is on them.
  const slots = useSteadyList(
    needs,
    { arrivals: overRuns, departures: overCards || overRuns },
    (need) => 'approval' in need,
  )
  const heldBack = needs.length - slots.filter(({ gone }) => !gone).length
  const live = runs.filter((run) => run.status !== 'ended')
  const finished = runs.filter((run) => run.status === 'ended' && !needsAttention(run))

  if (runs.length + slots.length + postponed.length === 0) return <FirstStart actions={NEW_RUN} />
  return (
    <Screen
      title={headline(needs.length)}
      subtitle={tally(runs)}
      actions={
        <>
          {heldBack > 0 && (
            <Button tone="amber" onClick={runHandlers.onPointerLeave}>
              Show {heldBack} new
            </Button>
          )}
          <a className="button" href="#/report">
            Morning report
          </a>
          {NEW_RUN}
        </>
      }
    >
      <Ceiling desk={desk} />
      {postponed.map((task) => (
        <Caution key={task.path}>{`${task.name}: ${troublesOf(task, formatWhen).join(' ')}`}</Caution>
      ))}
      <div className="desk-cards" {...cardHandlers}>
        {slots.map(({ item, gone }) =>
          'approval' in item ? (
            <ApprovalCard key={item.id} approval={item.approval} gone={gone} />
          ) : 'task' in item ? (
            <ScheduleCard key={item.id} task={item.task} gone={gone} />
          ) : 'pages' in item ? (
            <PagesCard key={item.id} pages={item.pages} gone={gone} />
          ) : (
            <EndedCard key={item.id} run={item.ended} task={waitingOn(item.ended)} gone={gone} />
          ),
        )}
      </div>
      <div className="desk-runs" {...runHandlers}>
        {live.length > 0 && (
          <Section title="Running">
            <RunList runs={live} />
          </Section>
        )}
        {finished.length > 0 && (
          <Section title="Finished">
            <RunList runs={finished.slice(0, FINISHED_SHOWN)} />
            {finished.length > FINISHED_SHOWN && (
              <a className="muted" href="#/runs">
                Older runs
              </a>
            )}
          </Section>
        )}
      </div>
    </Screen>
  )
}
