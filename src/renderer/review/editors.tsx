// The two ways to put an item right: by its fields or, in a job without any, by its name.
import { useEffect, useEffectEvent, useRef } from 'react'
import type { Item } from '../../shared/log/ledger.ts'
import { nameOf } from '../../shared/task/checks.ts'
import type { FieldKind, Fields, Values } from '../../shared/task/fields.ts'
import { formatCount } from '../../shared/text/format.ts'
import type { ItemValue } from '../../shared/views/item-values.ts'
import { Label } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { ExactCode } from '../components/Exact.tsx'
import { useChords } from './keys.ts'
import { UNSAVED, lookOfState } from './looks.ts'
import { Remark, ValueField } from './ValueField.tsx'

const EXAMPLES: Record<FieldKind, string> = {
  text: '',
  date: 'YYYY-MM-DD',
  money: 'An amount',
  number: 'A number',
}
const VALUES_AROUND = 20

export interface EditorProps {
  values: ItemValue[]
  typed: Values
  problems: Values
  readOnly: boolean
  /** The place of a field or a value. It is a new object whenever the keyboard is to be sent there. */
  sentTo: { place: number }
  place: number
  onType: (field: string, text: string) => void
  onFocus: (place: number) => void
}

export function FieldsEditor({
  fields,
  values,
  typed,
  problems,
  ...props
}: EditorProps & { fields: Fields }) {
  const { readOnly, sentTo, place, onType, onFocus } = props
  const areas = useRef<(HTMLTextAreaElement | null)[]>([])
  const rows = Object.entries(fields).map(([field, kind]) => ({
    field,
    kind,
    value: values.find((value) => value.field === field),
    draft: new Map(Object.entries(typed)).get(field),
  }))
  useEffect(() => {
    areas.current[sentTo.place]?.focus()
    areas.current[sentTo.place]?.select()
  }, [sentTo])

  const { field: here = '', other: offered } = rows[place]?.value ?? {}
  useChords({ '=': !readOnly && !!offered && (() => onType(here, offered)) })

  // One cause, such as no OCR, often holds for every value, and is said under the first.
  const unchecked = rows.flatMap(({ value, draft }) =>
    value?.state === 'not_checked' && value.other !== '' && draft === undefined ? value : [],
  )
  const repeated = unchecked.filter((value) => unchecked.find(({ why }) => why === value.why) !== value)

  return rows.map(({ field, kind, value, draft }, index) => (
    <ValueField
      key={field}
      ref={(area) => void (areas.current[index] = area)}
      label={field}
      text={draft ?? value?.text ?? ''}
      look={draft === undefined ? value && lookOfState(value.state) : UNSAVED}
      placeholder={EXAMPLES[kind]}
      problem={new Map(Object.entries(problems)).get(field)}
      readOnly={readOnly}
      onChange={(text) => onType(field, text)}
      onFocus={() => {
        onFocus(index)
        areas.current[index]?.select()
      }}
    >
      {value && draft !== undefined && (
        <p className="muted prose">
          It was <ExactCode>{value.text}</ExactCode>.
        </p>
      )}
      {value && draft === undefined && !repeated.includes(value) && <Remark value={value} />}
      {value?.other && value.other !== draft && (
        <div className="row">
          <p className="prose">
            The second reader gave <ExactCode>{value.other}</ExactCode>
          </p>
          {!readOnly && (
            <Button
              className="push"
              tabIndex={-1}
              onClick={() => {
                onType(field, value.other ?? '')
                areas.current[index]?.focus()
              }}
            >
              Take it <kbd aria-hidden>=</kbd>
            </Button>
          )}
        </div>
      )}
    </ValueField>
  ))
}

export function NameEditor({ item, values, typed, problems, ...props }: EditorProps & { item: Item }) {
  const { readOnly, sentTo, place, onType, onFocus } = props
  const area = useRef<HTMLTextAreaElement>(null)
  // The value is selected within the name, so that typing replaces only that.
  const select = useEffectEvent((at: number) => {
    const [name, text] = [area.current?.value ?? '', values[at]?.text]
    const start = text ? name.lastIndexOf(text) : -1
    area.current?.focus()
    if (text && start >= 0) area.current?.setSelectionRange(start, start + text.length)
    else area.current?.setSelectionRange(0, name.replace(/\.[^.]*$/, '').length)
  })
  useEffect(() => select(sentTo.place), [sentTo])
  const first = Math.max(0, place - VALUES_AROUND)
  const shown = values.slice(first, place + VALUES_AROUND)

  return (
    <>
      {item.output === undefined && (
        <ValueField
          ref={area}
          label="Name"
          text={typed.name ?? nameOf(item.path ?? item.name)}
          look={typed.name === undefined ? undefined : UNSAVED}
          problem={problems.name}
          readOnly={readOnly}
          onChange={(text) => onType('name', text)}
        />
      )}
      <ul className="stack" aria-label="Values">
        {shown.map((value, index) => (
          <li key={first + index} className="review-value">
            <button
              type="button"
              className="row"
              data-value
              aria-current={first + index === place}
              onClick={() => onFocus(first + index)}
            >
              <ExactCode>{value.text}</ExactCode>
              <Label {...lookOfState(value.state)} />
            </button>
            <Remark value={value} />
          </li>
        ))}
      </ul>
      {shown.length < values.length && (
        <p className="muted">↑ and ↓ go through all {formatCount(values.length)} values.</p>
      )}
    </>
  )
}
