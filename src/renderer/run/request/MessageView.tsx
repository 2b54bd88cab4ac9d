import { type ReactNode, useState } from 'react'
import { clip } from '../../../shared/text/format.ts'
import { type Message, picturesOf, textOf } from '../../../shared/log/messages.ts'
import { Exact, ExactBlock, ExactText } from '../../components/Exact.tsx'
import { Some } from '../../components/rationed.tsx'
import { readableJson } from '../inspector/parts.ts'
import { PictureList } from '../Pictures.tsx'

const GIST_LENGTH = 120

type Block = Message['content'][number]

function textIn(block: Block): string {
  if (block.type === 'call') return readableJson(block.input ?? null)
  return block.type === 'result' ? textOf(block.content) : block.text
}

function labelOf(block: Block): string {
  if (block.type === 'call') return `A call of ${block.name}`
  if (block.type === 'result') return block.isError ? 'A result, marked as an error' : 'A result'
  if (block.type === 'text') return 'Text'
  return block.signed && !block.text ? 'Thinking, encrypted by the API' : 'Thinking'
}

export const textOfMessage = ({ content }: Message): string => content.map(textIn).join('\n')

function gistOf({ content }: Message): string {
  const block = content.at(-1)
  if (!block) return ''
  return block.type === 'call'
    ? `${block.name} ${JSON.stringify(block.input)}`
    : textIn(block).replace(/^<untrusted-\w+>/, '')
}

interface PartProps {
  title: string
  gist: string
  startsOpen?: boolean
  children: ReactNode
}

/** Draws what is inside only while it is open. */
export function Part({ title, gist, startsOpen = false, children }: PartProps) {
  const [isOpen, setIsOpen] = useState(startsOpen)
  return (
    <details className="request-part" open={isOpen} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary className="truncate">
        <strong>{title}</strong>{' '}
        <span className="muted">
          <Exact>{clip(gist, GIST_LENGTH)}</Exact>
        </span>
      </summary>
      {isOpen && <div className="stack">{children}</div>}
    </details>
  )
}

interface MessageViewProps {
  message: Message
  /** From 1. */
  number: number
  startsOpen: boolean
}

export function MessageView({ message, number, startsOpen }: MessageViewProps) {
  const title = `${number}. ${message.role === 'user' ? 'To the model' : 'From the model'}`
  return (
    <Part title={title} gist={gistOf(message)} startsOpen={startsOpen}>
      <Some<Block> of={message.content}>
        {(block, index) => (
          <div key={index}>
            <ExactText className="caption">{labelOf(block)}</ExactText>
            {textIn(block) && <ExactBlock>{textIn(block)}</ExactBlock>}
            {block.type === 'result' && (
              <PictureList pictures={picturesOf(block)} subject={`message ${number}`} size="full" />
            )}
          </div>
        )}
      </Some>
    </Part>
  )
}
