import { type ReactNode, memo, useState } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import { webAddress } from '../../shared/task/schema-parts.ts'
import { useIsSaved } from '../sharing/saved.ts'
import { Button } from './Button.tsx'
import { Dialog } from './Dialog.tsx'
import { ExactBlock } from './Exact.tsx'
import { Long } from './rationed.tsx'

/** Longer or more deeply nested text is shown as it was written, because parsing it could stall the console. */
const LONGEST_MARKDOWN = 20_000
const TOO_DEEP = /^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){20}/m
/** Parsing is quadratic in these, and a saved log may fill a screen with the worst of it. */
const MARKS = /[*_[\]<>\n]/g
const MOST_MARKS = { stored: 1500, saved: 400 }

const isTooHard = (text: string, mostMarks: number): boolean =>
  text.length > LONGEST_MARKDOWN || (text.match(MARKS)?.length ?? 0) > mostMarks || TOO_DEEP.test(text)

function OutsideLink({ href = '', children }: { href?: string; children?: ReactNode }) {
  const [asking, setAsking] = useState(false)
  const address = webAddress.safeParse(href).success && new URL(href)
  if (!address) return children

  const open = (): void => {
    window.open(address.href, '_blank', 'noopener')
    setAsking(false)
  }

  return (
    <>
      <button type="button" className="outside-link" onClick={() => setAsking(true)}>
        {children}
      </button>
      {asking && (
        <Dialog title="Open this link?" onClose={() => setAsking(false)}>
          <p>
            The model wrote this link. It leads to <strong>{address.host}</strong>, outside Nightdesk.
          </p>
          <ExactBlock>{address.href}</ExactBlock>
          <div className="row">
            <Button primary onClick={open}>
              Open in the browser
            </Button>
          </div>
        </Dialog>
      )}
    </>
  )
}

/** The model's headings stay out of the screen's own outline. */
const Heading = ({ children }: { children?: ReactNode }) => (
  <p>
    <strong>{children}</strong>
  </p>
)

const COMPONENTS: Components = {
  a: OutsideLink,
  img: ({ alt }) => <span className="muted">[picture not loaded{alt && `: ${alt}`}]</span>,
  h1: Heading,
  h2: Heading,
  h3: Heading,
  h4: Heading,
  h5: Heading,
  h6: Heading,
}

/** A model's text. HTML in it stays text, and nothing that it names is fetched. */
export const Markdown = memo(function Markdown({ children }: { children: string }) {
  if (isTooHard(children, MOST_MARKS[useIsSaved() ? 'saved' : 'stored']))
    return (
      <p className="markdown prose">
        <Long>{children}</Long>
      </p>
    )
  return (
    <div className="markdown">
      <ReactMarkdown components={COMPONENTS}>{children}</ReactMarkdown>
    </div>
  )
})
