import type { ReactNode } from 'react'
import { FLAG_TITLES } from '../../shared/log/flags.ts'
import { plural } from '../../shared/text/format.ts'
import { tallyLines } from '../../shared/views/item-values.ts'
import {
  DECISION_TITLES,
  type Listed,
  type MorningReport,
  type ReportedRun,
  type StillUnknown,
  changeInWords,
  costOf,
  hasChanges,
  hasDoubts,
  headlineOf,
  marksOf,
  otherCostOf,
  restOf,
  totalCostOf,
} from '../../shared/views/report.ts'
import { Badge, GuestTag, Label } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { Exact, ExactText, Sentence } from '../components/Exact.tsx'
import { Choices } from '../components/Field.tsx'
import { StepLink } from '../components/StepLink.tsx'
import { Panel, Screen } from '../components/layout.tsx'
import { Pending, Problem } from '../components/states.tsx'
import { formatWhen } from '../components/when.ts'
import { call } from '../data/api.ts'
import { useAction, useCall } from '../data/queries.ts'
import { replaceRoute, runRoute, useRoute } from '../data/route.ts'
import { ItemLink, ReviewLink } from '../review/ReviewLink.tsx'
import './report.css'

const PERIODS = { '12h': '12 hours', '24h': '24 hours', '3d': '3 days', '7d': '7 days' }

interface Props {
  report: MorningReport
}

function Row(props: { name: string; route: string | null; marks?: string; children: ReactNode }) {
  const { name, route, marks, children } = props
  return (
    <li className="report-row">
      <p className="report-name">
        {route ? (
          <a href={`#${route}`}>
            <Exact>{name}</Exact>
          </a>
        ) : (
          <Exact>{name}</Exact>
        )}
        {marks && <small className="muted">{marks}</small>}
      </p>
      <div>{children}</div>
    </li>
  )
}

function RunRows(props: { runs: ReportedRun[]; none?: string; render: (run: ReportedRun) => ReactNode }) {
  const { runs, none, render } = props
  if (runs.length === 0) return none && <p className="muted">{none}</p>
  return (
    <ul className="report-rows">
      {runs.map((run) => (
        <Row key={run.run} name={run.name} route={runRoute(run.run)} marks={marksOf(run, formatWhen)}>
          {render(run)}
        </Row>
      ))}
    </ul>
  )
}

function Lines<Entry>({ list, render }: { list: Listed<Entry>; render: (entry: Entry) => ReactNode }) {
  return (
    <>
      {list.entries.map((entry, index) => (
        <p key={index}>{render(entry)}</p>
      ))}
      {restOf(list) && <p className="muted">{restOf(list)}, in the run</p>}
    </>
  )
}

function Decisions({ report: { decisions } }: Props) {
  return (
    <Panel title="Needs a decision">
      {decisions.length === 0 ? (
        <p className="muted">Nothing waits for you.</p>
      ) : (
        <ul className="report-rows">
          {decisions.map(({ kind, name, text, of, route }, index) => (
            <Row key={index} name={name} route={route} marks={of && marksOf(of, formatWhen)}>
              <p>
                <Label tone="amber" label={DECISION_TITLES[kind]} /> <Exact>{text}</Exact>
              </p>
            </Row>
          ))}
        </ul>
      )}
    </Panel>
  )
}

const ending = ({ standing, ending: sentence, done, left, said, ...run }: ReportedRun) => (
  <>
    <p>
      <Badge standing={standing} /> <GuestTag agent={run.agent} /> <Sentence>{sentence}</Sentence>
    </p>
    <p className="muted">
      <Sentence>{[done, `Left: ${left}`, ...tallyLines(run)].join(' ')}</Sentence>
    </p>
    <ReviewLink run={run} />
    {said && (
      <blockquote className="muted">
        The model said:{' '}
        <q>
          <Exact>{said}</Exact>
        </q>
      </blockquote>
    )}
  </>
)

const unknownItem = ({ item, why }: { item: string; why: string }) => (
  <>
    <Label tone="plain" label="Unknown" /> <Exact>{item}</Exact>{' '}
    <q className="muted">
      <Exact>{why}</Exact>
    </q>
  </>
)

const doubts = (run: ReportedRun) => (
  <>
    <Lines
      list={run.flags}
      render={({ kind, step, text, item }) => (
        <>
          <Label tone="amber" label={FLAG_TITLES[kind]} /> <StepLink run={run.run} step={step} />:{' '}
          <Exact>{text}</Exact> <ItemLink run={run.run} item={item} />
        </>
      )}
    />
    <Lines
      list={run.set_aside}
      render={({ item, why }) => (
        <>
          <Label tone="plain" label="Set aside" /> <Exact>{`${item}: ${why}`}</Exact>
        </>
      )}
    />
    <Lines list={run.unknown} render={unknownItem} />
    {run.seen_flags > 0 && <p className="muted">{plural(run.seen_flags, 'flag')} marked as seen</p>}
  </>
)

const changes = (run: ReportedRun) => (
  <details>
    <summary>
      <Exact>{run.folder_detail}</Exact>
    </summary>
    <ExactText className="muted">{run.folder}</ExactText>
    <div className="mono">
      <Lines list={run.changes} render={(change) => <Exact>{changeInWords(change)}</Exact>} />
    </div>
    {run.ignored && <p className="muted">Not listed: {run.ignored}.</p>}
  </details>
)

function Skipped({ tasks, reload }: { tasks: StillUnknown[]; reload: () => void }) {
  const action = useAction()
  const retry = (path: string, item: string): void =>
    action.run(() => call('retryItems', { path, items: [item] }).then(reload))
  return (
    <Panel title="Still unknown">
      <p className="muted">
        Earlier runs gave up on these. Each is skipped until it changes, or you have the next run try it
        again.
      </p>
      <ul className="report-rows">
        {tasks.map(({ name, path, unknown }) => (
          <Row key={path} name={name} route="/tasks">
            {unknown.entries.map((entry) => (
              <div key={entry.item} className="row">
                <p>{unknownItem(entry)}</p>
                <span className="push">
                  <Button
                    aria-label={`Try again: ${entry.item}`}
                    disabled={action.busy}
                    onClick={() => retry(path, entry.item)}
                  >
                    Try again
                  </Button>
                </span>
              </div>
            ))}
          </Row>
        ))}
      </ul>
      <Problem>{action.error}</Problem>
    </Panel>
  )
}

function Sections({ report, reload }: Props & { reload: () => void }) {
  const { runs } = report
  return (
    <>
      <p className="report-headline">{headlineOf(report)}</p>
      <Decisions report={report} />
      <Panel title="How each run ended">
        <RunRows runs={runs} none="No run worked in this period." render={ending} />
      </Panel>
      {report.still_unknown.length > 0 && <Skipped tasks={report.still_unknown} reload={reload} />}
      {runs.length > 0 && (
        <>
          <Panel title="Unknown or flagged">
            <RunRows runs={runs.filter(hasDoubts)} none="Nothing in this period." render={doubts} />
          </Panel>
          <Panel title="What changed">
            <RunRows runs={runs.filter(hasChanges)} none="No files." render={changes} />
          </Panel>
        </>
      )}
      <Panel title="What it cost">
        <p>{totalCostOf(report)}</p>
        <RunRows runs={runs} render={costOf} />
        {report.other_costs.length > 0 && (
          <ul className="report-rows">
            {report.other_costs.map((cost, index) => (
              <Row key={index} name={cost.name} route={cost.route} marks={formatWhen(cost.at)}>
                {otherCostOf(cost)}
              </Row>
            ))}
          </ul>
        )}
      </Panel>
    </>
  )
}

/** It stands still while it is read, unlike the Desk. */
export function ReportScreen() {
  const since = useRoute().query.get('since') ?? '24h'
  const { value, error, reload } = useCall('report', { since })
  return (
    <Screen
      title="Morning report"
      subtitle={
        value && `Since ${formatWhen(value.since)}. Computed from the record at ${formatWhen(value.until)}.`
      }
      actions={
        <div className="row wrap">
          <Choices
            label="Period"
            value={since}
            options={PERIODS}
            onChange={(period) => replaceRoute(`/report?since=${period}`)}
          />
          <Button onClick={reload}>Refresh</Button>
        </div>
      }
    >
      {value && <Problem>{error}</Problem>}
      {value ? <Sections report={value} reload={reload} /> : <Pending error={error} retry={reload} />}
    </Screen>
  )
}
