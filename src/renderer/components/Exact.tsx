import { SIDE_LOOP } from '../../shared/log/loop-state.ts'
import type { ReactNode } from 'react'
import { INVISIBLE, showInvisible } from '../../shared/text/format.ts'
import { useRationed } from './rationed.tsx'

const MARKED = new RegExp(`((?:${INVISIBLE.source}){1,100}|\\[REDACTED:[\\w.-]{1,80}\\])`, 'u')

/** Past this many, invisible characters are still spelled out but nothing is highlighted. */
const MOST_HIGHLIGHTS = 500

function Mark({ text }: { text: string }) {
  return text.startsWith('[') ? (
    <mark
      className="redacted"
      title="A redaction marker: it stands for text that is kept from the model and the log"
    >
      {text}
    </mark>
  ) : (
    <mark className="invisible">{showInvisible(text)}</mark>
  )
}

function marked(text: string): ReactNode {
  const parts = text.split(MARKED)
  if (parts.length > MOST_HIGHLIGHTS * 2) return showInvisible(text)
  return parts.map((part, index) => (index % 2 === 0 ? part : <Mark key={index} text={part} />))
}

/** Text with nothing hidden: invisible characters appear by their code points, and redactions stand out. */
export function Exact({ children }: { children: string }) {
  const [shown, more] = useRationed(children)
  return (
    <>
      {marked(shown)}
      {more}
    </>
  )
}

export function ExactText({ className, children }: { className?: string; children: string }) {
  return (
    <p className={className}>
      <Exact>{children}</Exact>
    </p>
  )
}

export function ExactCode({ className, children }: { className?: string; children: string }) {
  return (
    <code className={className}>
      <Exact>{children}</Exact>
    </code>
  )
}

/** A box for long text. It takes the focus so that a keyboard can scroll it. */
export function Well({ className = '', children }: { className?: string; children: ReactNode }) {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex
    <div className={`well mono ${className}`} tabIndex={0}>
      {children}
    </div>
  )
}

export function ExactBlock({ children }: { children: string }) {
  return (
    <Well>
      <Exact>{children}</Exact>
    </Well>
  )
}

export function ForItem({ item }: { item: string }) {
  if (item.startsWith(SIDE_LOOP)) return <p className="prose">In a side conversation of the agent’s</p>
  return (
    <p className="prose">
      For the item <ExactCode>{item}</ExactCode>
    </p>
  )
}

/** Nightdesk's own words, in which a command stands between backticks. */
export function Sentence({ children }: { children: string }) {
  const [shown, more] = useRationed(children)
  const parts = shown.split(/`([a-z][\w :-]*)`/)
  return (
    <>
      {parts.map((part, index) =>
        index % 2 === 0 ? <Exact key={index}>{part}</Exact> : <code key={index}>{part}</code>,
      )}
      {more}
    </>
  )
}
