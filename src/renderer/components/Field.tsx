import { RadioGroup } from 'radix-ui'
import { type ComponentProps, type ReactNode, type SubmitEvent, useId } from 'react'
import { MAX_NOTE_LENGTH } from '../../shared/api/method.ts'
import { formatCount } from '../../shared/text/format.ts'

export interface FieldProps extends Pick<ComponentProps<'input'>, 'placeholder' | 'type'> {
  label: string
  value: string
  onChange: (value: string) => void
  hint?: string
  problem?: string
  /** More than one makes it a text area. */
  rows?: number
  /** These make it a drop-down. */
  options?: string[]
  /** A control beside the field. */
  beside?: ReactNode
  /** Takes the focus when its dialog opens. */
  first?: boolean
}

export function Field(props: FieldProps) {
  const { label, onChange, hint, problem, rows, options, beside, first, type, ...rest } = props
  const id = useId()
  const note = problem ?? hint
  const control = {
    ...rest,
    id,
    className: 'input',
    autoComplete: 'off',
    spellCheck: false,
    'data-first': first,
    'aria-invalid': problem !== undefined,
    'aria-describedby': note && `${id}-note`,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  }
  return (
    <div className="stack field">
      <label htmlFor={id}>{label}</label>
      <div className="row">
        {options ? (
          <select {...control}>
            {options.map((option) => (
              <option key={option} value={option}>
                {option}
              </option>
            ))}
          </select>
        ) : rows ? (
          <textarea {...control} rows={rows} />
        ) : (
          <input {...control} type={type} />
        )}
        {beside}
      </div>
      {note && (
        <p id={`${id}-note`} className="toned" data-tone={problem ? 'red' : 'plain'}>
          {note}
        </p>
      )}
    </div>
  )
}

export function NoteField(props: Pick<FieldProps, 'value' | 'onChange' | 'hint'>) {
  const tooLong = `can have at most ${formatCount(MAX_NOTE_LENGTH)} characters`
  const problem = props.value.length > MAX_NOTE_LENGTH ? tooLong : undefined
  return <Field {...props} label="Note for the model" rows={3} problem={problem} first />
}

interface ChoicesProps {
  label: string
  value: string
  /** Each value's label. */
  options: Record<string, string>
  onChange: (value: string) => void
}

export function Choices({ label, value, options, onChange }: ChoicesProps) {
  return (
    <RadioGroup.Root className="choices" aria-label={label} value={value} onValueChange={onChange}>
      {Object.entries(options).map(([option, words]) => (
        <RadioGroup.Item key={option} value={option}>
          {words}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  )
}

export function Checkbox({
  children,
  ...input
}: Pick<ComponentProps<'input'>, 'checked' | 'onChange' | 'children'>) {
  return (
    <label className="row">
      <input type="checkbox" {...input} />
      {children}
    </label>
  )
}

/** A form's submit handler, which keeps the browser from loading another document. */
export const submitting =
  (act: () => void) =>
  (event: SubmitEvent): void => {
    event.preventDefault()
    act()
  }
