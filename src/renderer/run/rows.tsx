import { memo } from 'react'
import type { Draft } from '../../shared/api.ts'
import { standingOf } from '../../shared/endings.ts'
import { clip, formatDuration, formatUsd } from '../../shared/format.ts'
import { type ReplyBlock, textOf } from '../../shared/messages.ts'
import { Badge } from '../components/Badge.tsx'
import { Exact } from '../components/Exact.tsx'
import { Markdown } from '../components/Markdown.tsx'
import { CallLine } from './CallLine.tsx'
import type { NoteRow, StepRow } from './transcript.ts'

/** A row shows this much of the thinking; the inspector has it all. */
const THINKING_LENGTH = 320
/** And this much of what a running command has printed. */
const OUTPUT_LINES = 10

export const thinkingOf = (content: ReplyBlock[]): string =>
  content
    .flatMap((block) => (block.type === 'thinking' ? [block.thinking] : []))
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
        {calls.map((call, index) => (
          <CallLine key={index} call={call} ended={ended} later={later} />
        ))}
        {calls.length === 0 && !text.trim() && <p className="muted">The reply was empty.</p>}
      </div>
      <span className="line-mark">{formatUsd(reply.cost.usd)}</span>
    </>
  )
})

function NoteBody({ row }: { row: NoteRow }) {
  if (row.type === 'run.ended') {
    return (
      <p className="prose">
        <Badge standing={standingOf({ status: 'ended', reason: row.reason })} /> <Exact>{row.detail}</Exact>
      </p>
    )
  }
  if (row.type === 'attempt.failed') {
    return (
      <div>
        <p className="prose toned" data-tone="red">
          The call to the model failed: {row.error}
        </p>
        {row.retryInMs !== undefined && (
          <p className="muted">Next attempt after {formatDuration(row.retryInMs)}.</p>
        )}
      </div>
    )
  }
  return (
    <p className="prose muted">
      {row.type === 'loop.started' ? row.opening.trim() : `Nightdesk told the model: ${row.text}`}
    </p>
  )
}

const NOTE_MARKS: Record<NoteRow['type'], string> = {
  'loop.started': 'Job',
  'attempt.failed': '!',
  'nudge.added': 'Note',
  'run.ended': 'End',
}

export const NoteLine = memo(function NoteLine({ row }: { row: NoteRow }) {
  return (
    <>
      <span className="line-mark">{NOTE_MARKS[row.type]}</span>
      <NoteBody row={row} />
      {'cost' in row && row.cost.usd > 0 && <span className="line-mark">{formatUsd(row.cost.usd)}</span>}
    </>
  )
})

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
        {output && (
          <pre className="well">
            <Exact>{output.trimEnd().split('\n').slice(-OUTPUT_LINES).join('\n')}</Exact>
          </pre>
        )}
      </div>
    </>
  )
}
