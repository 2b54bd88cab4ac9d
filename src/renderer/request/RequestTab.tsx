import { useDeferredValue, useMemo, useState } from 'react'
import { formatCount, plural } from '../../shared/format.ts'
import { ExactBlock } from '../components/Exact.tsx'
import { Choices } from '../components/Field.tsx'
import { ForItem } from '../components/ForItem.tsx'
import { Empty } from '../components/states.tsx'
import type { RunRecord } from '../run/record.ts'
import { messagesBeforeCompaction, messagesSentAt } from './history.ts'
import { MessageList } from './MessageList.tsx'
import { Part } from './MessageView.tsx'
import './request.css'

const SIDES = [
  { value: 'before', label: 'Before compaction' },
  { value: 'after', label: 'After' },
]

export function RequestTab({ record, step: asked }: { record: RunRecord; step: number }) {
  // Going back replays the log, which must not hold up the playhead.
  const step = useDeferredValue(asked)
  const [side, setSide] = useState('after')
  const { system, tools } = record.state.start
  const mark = record.state.steps[step - 1]
  const isBefore = side === 'before' && mark?.compacted === true
  const messages = useMemo(
    () => (isBefore ? messagesBeforeCompaction : messagesSentAt)(record, step),
    [record, step, isBefore],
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
      <MessageList messages={messages} />
    </div>
  )
}
