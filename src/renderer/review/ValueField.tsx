import { type ReactNode, type Ref, useId } from 'react'
import type { ItemValue } from '../../shared/views/item-values.ts'
import { Label, type Look } from '../components/Badge.tsx'
import { Sentence } from '../components/Exact.tsx'
import { useRationed } from '../components/rationed.tsx'

export function Remark({ value: { state, why, other } }: { value: ItemValue }) {
  if (other === '') return <p className="muted">The second reader could not read it.</p>
  if (state === 'not_found')
    return <p className="muted">It was not found in this item. Compare it with the scan.</p>
  if (state !== 'not_checked') return null
  return (
    <p className="muted">
      <Sentence>{why ?? 'It has not been looked for in this item.'}</Sentence>
    </p>
  )
}

interface ValueFieldProps {
  ref: Ref<HTMLTextAreaElement>
  label: string
  text: string
  look: Look | undefined
  placeholder?: string
  problem: string | undefined
  readOnly: boolean
  onChange: (text: string) => void
  onFocus?: () => void
  /** What is said under it. */
  children?: ReactNode
}

/** A text area, so that a long value is seen whole. It holds one line. */
export function ValueField({ label, text, look, problem, onChange, children, ...area }: ValueFieldProps) {
  const id = useId()
  const [shown, more] = useRationed(text)
  return (
    <div className="stack review-value">
      <div className="row">
        <label htmlFor={id}>{label}</label>
        <span id={`${id}-state`}>{look && <Label {...look} />}</span>
      </div>
      <textarea
        {...area}
        id={id}
        className="input"
        rows={1}
        value={shown}
        autoComplete="off"
        spellCheck={false}
        aria-invalid={problem !== undefined}
        aria-describedby={`${id}-state ${id}-notes`}
        onChange={({ target }) => onChange(target.value.replace(/[\r\n]+/g, ' '))}
      />
      <div id={`${id}-notes`}>
        {more}
        {problem && (
          <p className="toned prose" data-tone="red" role="alert">
            {problem}
          </p>
        )}
        {children}
      </div>
    </div>
  )
}
