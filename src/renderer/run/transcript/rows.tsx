import { type ReactNode, memo } from 'react'
import type { Draft } from '../../../shared/api/review.ts'
import type { EventOf } from '../../../shared/log/events.ts'
import { changesInWords } from '../../../shared/task/changes.ts'
import { withRenames } from '../../../shared/log/files.ts'
import { clip, formatDuration, formatList, formatUsd, plural } from '../../../shared/text/format.ts'
import { shortCommit } from '../../../shared/text/branch.ts'
import { type ReplyBlock, textOf } from '../../../shared/log/messages.ts'
import { SIDE_LOOP } from '../../../shared/log/loop-state.ts'
import { describeHostAsked } from '../../../shared/log/hosts.ts'
import { describeApplied, describeReview } from '../../../shared/views/decisions.ts'
import { type Delivery, describeDelivery } from '../../../shared/views/delivery.ts'
import { describeFailures, describeSleep } from '../../../shared/views/outage.ts'
import { Results, describeRound } from '../checks/Results.tsx'
import { Exact, ExactBlock, ExactText, Sentence } from '../../components/Exact.tsx'
import { Markdown } from '../../components/Markdown.tsx'
import { Long, Some } from '../../components/rationed.tsx'
import { CallLine, LastLines } from './CallLine.tsx'
import { type EventRow, type NoteRow, ROW_MARKS, type StepRow } from './transcript.ts'
import { Printed } from '../inspector/Printed.tsx'

/** A row shows this much of the thinking; the inspector has it all. */
const THINKING_LENGTH = 320
const PATHS_NAMED = 3

export const thinkingOf = (content: ReplyBlock[]): string =>
  content
    .flatMap((block) => (block.type === 'thinking' ? [block.text] : []))
    .join('\n')
    .trim()

function Words({ thinking, text }: { thinking: string; text: string }) {
  return (
    <>
      {thinking && (
        <p className="thinking">
          <span className="thinking-label">Thinking</span> {thinking}
        </p>
      )}
      {text.trim() && <Markdown>{text}</Markdown>}
    </>
  )
}

interface StepLineProps {
  row: StepRow
  ended: boolean
  later: boolean
  onChoose: (step: number) => void
}

export const StepLine = memo(function StepLine({
  row: { reply, calls },
  ended,
  later,
  onChoose,
}: StepLineProps) {
  const text = textOf(reply.content)
  return (
    <>
      <button
        type="button"
        className="line-mark stretched"
        aria-label={`Step ${reply.step}`}
        onClick={() => onChoose(reply.step)}
      >
        {reply.step}
      </button>
      <div className="line-body">
        <Words thinking={clip(thinkingOf(reply.content), THINKING_LENGTH)} text={text} />
        <Some of={calls}>
          {(call, index) => <CallLine key={index} call={call} ended={ended} later={later} />}
        </Some>
        {calls.length === 0 && !text.trim() && <p className="muted">The reply was empty.</p>}
      </div>
      <span className="line-mark">{formatUsd(reply.cost.usd)}</span>
    </>
  )
})

function describeChanges({ by, changes }: EventOf<'files.changed'>): string {
  const described = withRenames(changes)
  const paths = described.slice(0, PATHS_NAMED).map(({ path }) => path)
  const named = paths.length > 0 ? `: ${paths.join(', ')}${described.length > PATHS_NAMED ? ', …' : ''}` : '.'
  return `${by === 'undo' ? 'An undo' : 'Someone else'} made ${plural(described.length, 'change')}${named}`
}

const markOf = (row: EventRow): string =>
  row.type === 'run.resumed' && row.by === 'service' ? 'Note' : ROW_MARKS[row.type]

function describeResume({ by, limits: { steps, usd, tokens, time } }: EventOf<'run.resumed'>): string {
  if (by === 'service') return 'The service resumed the run, as its task asks, within the same limits.'
  const totals = [
    steps && plural(steps, 'step'),
    usd && formatUsd(usd),
    tokens && plural(tokens, 'token'),
    time,
  ].filter((total) => typeof total === 'string')
  return `You resumed the run${totals.length > 0 ? `, up to ${formatList(totals)} in all` : ''}.`
}

function describeNote(
  row: Exclude<
    EventRow,
    {
      type:
        | 'setup.ran'
        | 'guest.started'
        | 'run.ended'
        | 'loop.ended'
        | 'attempt.failed'
        | 'checks.finished'
        | NoteRow['type']
    }
  >,
): string {
  switch (row.type) {
    case 'setup.started':
      return `Started ${row.command}`
    case 'loop.started':
      return row.opening.trim()
    case 'context.compacted':
      return 'Compacted: the model’s summary took the place of its earlier steps.'
    case 'context.folded':
      return 'Compacted: the earlier steps were too large to summarise, so extracts took their place.'
    case 'run.resumed':
      return describeResume(row)
    case 'task.reloaded':
      return `You reloaded the task${row.changes.length > 0 ? `, with changes to ${formatList(row.changes.map(({ key }) => key))}` : ''}.`
    case 'folder.moved':
      return `You said that the folder has moved to ${row.folder}.`
    case 'branch.made':
      return `You made the branch ${row.branch}, at commit ${shortCommit(row.commit)}.`
    case 'item.corrected':
    case 'item.accepted':
      return describeReview(row)
    case 'run.forked':
      return `This run begins here. The steps above are a copy of another run’s, which worked in ${row.folder}.`
    case 'staging.started':
      return 'From here on the run works on a copy of the folder.'
    case 'staging.applied':
      return describeApplied(row)
    case 'pictures.dropped':
      return `Older pictures left the model’s context, which kept the newest ${plural(row.keep, 'picture')}.`
    case 'second-read.received': {
      const values = Object.entries(row.values).map(([field, text]) => `${field} ${text}`)
      return `Second reading of ${row.item}: ${values.join(', ') || 'no value'}.`
    }
    case 'second-read.failed':
      return `The second reader did not read ${row.item}. ${row.why}`
    case 'request.refused':
      return `The gateway turned a request away. ${row.why}`
    case 'host.asked':
      return describeHostAsked(row)
    case 'machine.slept':
      return describeSleep(row.ms)
    case 'window.learnt':
      return `The model’s window is ${plural(row.tokens, 'token')}, so history is kept within that.`
    default:
      return describeChanges(row)
  }
}

function Folded({ gist, children }: { gist: ReactNode; children: string }) {
  return (
    <details className="muted">
      <summary className="truncate">{gist}</summary>
      <ExactBlock>{children}</ExactBlock>
    </details>
  )
}

function EventBody({ row }: { row: Exclude<EventRow, NoteRow> }) {
  if (row.type === 'setup.ran') {
    const gist = <Exact>{`${row.ok ? 'Ran' : 'Failed:'} ${row.command}`}</Exact>
    return <Folded gist={gist}>{row.output.trimEnd() || 'It printed nothing.'}</Folded>
  }
  if (row.type === 'guest.started') {
    return (
      <div className="line-body">
        <Folded gist={<Exact>{`Started ${row.name}`}</Exact>}>{row.name}</Folded>
        <Printed title="The agent’s output" printed={row.printed} end={row.end} />
      </div>
    )
  }
  if (row.type === 'loop.started' && row.loop)
    return (
      <Folded
        gist={
          row.loop.startsWith(SIDE_LOOP) ? (
            <Exact>{`The agent asked: ${clip(row.opening, THINKING_LENGTH)}`}</Exact>
          ) : (
            'Began with a fresh context'
          )
        }
      >
        {row.opening}
      </Folded>
    )
  if (row.type === 'loop.ended') {
    return (
      <p className="prose toned" data-tone="red">
        <Exact>{`Set aside: ${row.setAside?.detail}`}</Exact>
      </p>
    )
  }
  if (row.type === 'context.compacted' || row.type === 'context.folded')
    return (
      <Folded gist={describeNote(row)}>{[row.summary, row.standing].filter(Boolean).join('\n\n')}</Folded>
    )
  if (row.type === 'task.reloaded' && row.changes.length > 0)
    return <Folded gist={describeNote(row)}>{changesInWords(row.changes)}</Folded>
  if (row.type === 'run.ended') {
    return (
      <p className="prose">
        <span className="muted">When it ended:</span> <Sentence>{row.detail}</Sentence>
      </p>
    )
  }
  if (row.type === 'checks.finished') {
    return (
      <div className="line-body">
        <p>{describeRound(row)}</p>
        <Results results={row.results} brief />
      </div>
    )
  }
  if (row.type === 'attempt.failed') {
    return (
      <div>
        <p className="prose toned" data-tone="red">
          <Long>{describeFailures(row)}</Long>
        </p>
        {row.retryInMs !== undefined && (
          <p className="muted">Next attempt after {formatDuration(row.retryInMs)}.</p>
        )}
      </div>
    )
  }
  return (
    <ExactText className={markOf(row) === 'You' ? 'prose' : 'prose muted'}>{describeNote(row)}</ExactText>
  )
}

export const EventLine = memo(function EventLine({ row }: { row: Exclude<EventRow, NoteRow> }) {
  return (
    <>
      <span className="line-mark">{markOf(row)}</span>
      <EventBody row={row} />
      {'cost' in row && row.cost.usd > 0 && <span className="line-mark">{formatUsd(row.cost.usd)}</span>}
    </>
  )
})

export function NoteLine({ row, delivery }: { row: NoteRow; delivery: Delivery }) {
  const lead = describeDelivery(row, delivery)
  const [first, ...more] = row.text.trim().split('\n', 2)
  const isOwn = row.type === 'note.added'
  return (
    <>
      <span className="line-mark">{markOf(row)}</span>
      {!isOwn && more.length > 0 ? (
        <Folded gist={<Exact>{`${lead}: ${first}`}</Exact>}>{row.text}</Folded>
      ) : (
        <p className={isOwn ? 'prose' : 'prose muted'}>
          <span className={isOwn && delivery !== 'told' ? 'toned' : undefined} data-tone="amber">
            {lead}:
          </span>{' '}
          <Exact>{row.text}</Exact>
        </p>
      )}
    </>
  )
}

export function DraftLine({ draft }: { draft: Draft }) {
  const { thinking, text, output } = draft
  return (
    <>
      <span className="line-mark">Now</span>
      <div className="line-body">
        <Words
          thinking={thinking.length > THINKING_LENGTH ? `…${thinking.slice(-THINKING_LENGTH)}` : thinking}
          text={text}
        />
        {output && <LastLines>{output}</LastLines>}
      </div>
    </>
  )
}
