import { useDeferredValue, useMemo, useState } from 'react'
import type { Message } from '../../../shared/log/messages.ts'
import { formatCount, plural } from '../../../shared/text/format.ts'
import { Button } from '../../components/Button.tsx'
import { MessageView, textOfMessage } from './MessageView.tsx'

const BATCH_LENGTH = 20

const folded = (text: string): string => text.normalize().toLowerCase()

/** Newest first, a batch at a time. */
export function MessageList({ messages }: { messages: Message[] }) {
  const [search, setSearch] = useState('')
  const [asked, setAsked] = useState(0)
  const wanted = useDeferredValue(folded(search.trim()))
  const found = useMemo(
    () =>
      messages
        .map((message, index) => ({ message, number: index + 1 }))
        .filter(({ message }) => !wanted || folded(textOfMessage(message)).includes(wanted))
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
            <Button
              key={label}

              disabled={to === batch}
              onClick={() => setAsked(to)}
            >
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
