import { useMemo, useState } from 'react'
import { formatCount, plural } from '../../../shared/text/format.ts'
import { ExactBlock, ForItem } from '../../components/Exact.tsx'
import { Choices } from '../../components/Field.tsx'
import { Empty, Problem } from '../../components/states.tsx'
import type { RunRecord } from '../record.ts'
import { useWhole } from '../whole.tsx'
import { messagesBeforeCompaction, messagesSentAt, outlinesIn } from './history.ts'
import { MessageList } from './MessageList.tsx'
import { Part } from './MessageView.tsx'
import './request.css'

const SIDES = [
  { value: 'before', label: 'Before compaction' },
  { value: 'after', label: 'After' },
]

export function RequestTab({ record, step }: { record: RunRecord; step: number }) {
  const [side, setSide] = useState('after')
  const { system, tools } = record.state.start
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
        <ExactBlock>{JSON.stringify(tools, null, 2)}</ExactBlock>
      </Part>
      <Problem>{problem}</Problem>
      <MessageList messages={messages} />
    </div>
  )
}
