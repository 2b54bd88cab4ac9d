import { useDeferredValue, useMemo, useState } from 'react'
import type { Message } from '../../../shared/log/messages.ts'
import { caseless, formatCount, plural } from '../../../shared/text/format.ts'
import { Button } from '../../components/Button.tsx'
import { ExactBlock, ForItem } from '../../components/Exact.tsx'
import { Choices } from '../../components/Field.tsx'
import { Empty, Problem } from '../../components/states.tsx'
import { readableJson } from '../inspector/parts.ts'
import type { RunRecord } from '../record.ts'
import { useWhole } from '../whole.tsx'
import { messagesBeforeCompaction, messagesSentAt, outlinesIn } from './history.ts'
import { MessageView, Part, textOfMessage } from './MessageView.tsx'
import './request.css'

const SIDES = { before: 'Before compaction', after: 'After' }

const BATCH_LENGTH = 20

/** Newest first, a batch at a time. */
function MessageList({ messages }: { messages: Message[] }) {
  const [search, setSearch] = useState('')
  const [asked, setAsked] = useState(0)
  const wanted = useDeferredValue(caseless(search.trim()))
  const found = useMemo(
    () =>
      messages
        .map((message, index) => ({ message, number: index + 1 }))
        .filter(({ message }) => !wanted || caseless(textOfMessage(message)).includes(wanted))
        .toReversed(),
    [messages, wanted],
  )
  const last = Math.max(0, Math.ceil(found.length / BATCH_LENGTH) - 1)
  const batch = Math.min(asked, last)
  const moves = { Newest: 0, Newer: Math.max(0, batch - 1), Older: Math.min(last, batch + 1), Oldest: last }
  return (
    <>
      <div className="row request-find">
        <output className="caption">
          {wanted && `${formatCount(found.length)} of `}
          {plural(messages.length, 'message')}, newest first
        </output>
        <input
          className="input"
          type="search"
          aria-label="Find in the messages"
          placeholder="Find"
          value={search}
          onChange={(event) => {
            setSearch(event.target.value)
            setAsked(0)
          }}
        />
      </div>
      {last > 0 && (
        <div className="row wrap request-moves">
          {Object.entries(moves).map(([label, to]) => (
            <Button key={label} disabled={to === batch} onClick={() => setAsked(to)}>
              {label}
            </Button>
          ))}
        </div>
      )}
      {found.slice(batch * BATCH_LENGTH, (batch + 1) * BATCH_LENGTH).map(({ message, number }) => {
        const isNewest = number === messages.length
        return (
          <MessageView
            key={`${number} ${isNewest}`}
            message={message}
            number={number}
            startsOpen={isNewest}
          />
        )
      })}
    </>
  )
}

export function RequestTab({ record, step }: { record: RunRecord; step: number }) {
  const [side, setSide] = useState('after')
  const { system, tools } = record.requests[step - 1]?.start ?? record.state.start
  const mark = record.state.steps[step - 1]
  const isBefore = side === 'before' && mark?.compacted === true
  const messagesAt = isBefore ? messagesBeforeCompaction : messagesSentAt
  const sofar = useMemo(() => messagesAt(record, step), [messagesAt, record, step])
  const outlines = useMemo(() => outlinesIn(record, sofar), [record, sofar])
  const { isWhole, problem } = useWhole(record.state.start.run, outlines)
  const messages = useMemo(
    () => (isWhole ? messagesAt(record, step) : sofar),
    [isWhole, messagesAt, record, step, sofar],
  )
  if (!mark) return <Empty title="No request has been answered" />
  return (
    <div className="request padded">
      {mark.loop && <ForItem item={mark.loop} />}
      {mark.compacted && <Choices label="History" value={side} options={SIDES} onChange={setSide} />}
      <p className="muted">
        {isBefore
          ? `The history before it was shortened for step ${formatCount(step)}.`
          : `The request that step ${formatCount(step)} answered: ${plural(mark.context, 'token')}.`}
      </p>
      <Part title="Instructions" gist={system}>
        <ExactBlock>{system}</ExactBlock>
      </Part>
      <Part title={plural(tools.length, 'tool')} gist={tools.map(({ name }) => name).join(', ')}>
        <ExactBlock>{readableJson(tools)}</ExactBlock>
      </Part>
      <Problem>{problem}</Problem>
      <MessageList messages={messages} />
    </div>
  )
}
