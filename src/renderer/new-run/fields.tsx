import { ChevronRight, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Button, IconButton } from '../components/Button.tsx'
import { Checkbox, Field, type FieldProps, submitting } from '../components/Field.tsx'
import { Problem } from '../components/states.tsx'
import { asText, isOn, listAt, mapAt, numberOrText, textAt, valueAt, without } from './draft.ts'
import {
  CurrentForm,
  type Form,
  entryForm,
  labelOf,
  problemAt,
  problemsUnder,
  setList,
  setValue,
  useForm,
} from './form.ts'

interface TaskFieldProps extends Pick<FieldProps, 'hint' | 'placeholder'> {
  name: string
}

export function TaskField({
  name,
  label = labelOf(name),
  numeric,
  ...rest
}: TaskFieldProps & Pick<FieldProps, 'rows' | 'beside'> & { label?: string; numeric?: boolean }) {
  const form = useForm()
  const change = (text: string): void =>
    setValue(form, name, text === '' ? undefined : numeric ? numberOrText(text) : text)
  return (
    <Field
      {...rest}
      label={label}
      value={textAt(form.draft, name)}
      problem={problemAt(form, name)}
      onChange={change}
    />
  )
}

/** `usual` is what the key means when it is left out. */
export function TaskFlag({
  name,
  hint,
  usual = false,
}: Omit<TaskFieldProps, 'placeholder'> & { usual?: boolean }) {
  const form = useForm()
  const checked = valueAt(form.draft, name) === undefined ? usual : isOn(form.draft, name)
  return (
    <>
      <Checkbox
        checked={checked}
        onChange={() => setValue(form, name, checked === usual ? !usual : undefined)}
      >
        <span>
          {labelOf(name)} <span className="muted">· {hint}</span>
        </span>
      </Checkbox>
      <Problem>{problemAt(form, name)}</Problem>
    </>
  )
}

function RemoveButton({ what, onClick }: { what: string; onClick: () => void }) {
  return <IconButton label={`Remove ${what}`} title="Remove" Icon={X} onClick={onClick} />
}

export interface EntryProps {
  form: Form
  title: string
  onRemove: () => void
}

/** Each entry of the list at `key`. */
export function entriesAt(form: Form, key: string): EntryProps[] {
  const entries = listAt(form.draft, key)
  return entries.map((entry, place) => ({
    title: labelOf(`${key}.${place}`),
    form: entryForm(form, `${key}.${place}`, entry, (changed) =>
      setList(form, key, entries.with(place, changed)),
    ),
    onRemove: () => setList(form, key, entries.toSpliced(place, 1)),
  }))
}

export function Entry({ form, title, onRemove, children }: EntryProps & { children: ReactNode }) {
  return (
    <fieldset className="entry stack" aria-label={title}>
      <div className="row">
        <strong className="truncate">{title}</strong>
        <RemoveButton what={title} onClick={onRemove} />
      </div>
      <Problem>{problemAt(form, '')}</Problem>
      <CurrentForm value={form}>{children}</CurrentForm>
    </fieldset>
  )
}

interface ListFieldProps extends Pick<FieldProps, 'label' | 'hint'> {
  /** Shown as an example, so that it cannot pass for a rule in force. */
  example: string
  entries: unknown[]
  problemOf: (place: number) => string | undefined
  onChange: (entries: unknown[]) => void
}

/** One field an entry, and an empty one at the end that adds the next. */
export function ListField({ label, hint, example, entries, problemOf, onChange }: ListFieldProps) {
  const change = (place: number, text: string): void =>
    onChange(
      text === '' && place === entries.length - 1 ? entries.slice(0, -1) : entries.toSpliced(place, 1, text),
    )
  return (
    <div className="list-field">
      {[...entries.map(asText), ''].map((text, place) => (
        <Field
          key={place}
          label={place === 0 ? label : `${label} ${place + 1}`}
          value={text}
          rows={text.includes('\n') ? 3 : undefined}
          placeholder={place === 0 ? `For example: ${example}` : 'Add another'}
          hint={place === entries.length ? hint : undefined}
          problem={problemOf(place)}
          onChange={(typed) => change(place, typed)}
          beside={
            place < entries.length && (
              <RemoveButton what={text || label} onClick={() => onChange(entries.toSpliced(place, 1))} />
            )
          }
        />
      ))}
    </div>
  )
}

export function TaskList({ name, ...rest }: Omit<TaskFieldProps, 'placeholder'> & { example: string }) {
  const form = useForm()
  return (
    <>
      <ListField
        {...rest}
        label={labelOf(name)}
        entries={listAt(form.draft, name)}
        problemOf={(place) => problemAt(form, `${name}.${place}`)}
        onChange={(entries) => setList(form, name, entries)}
      />
      <Problem>{problemAt(form, name)}</Problem>
    </>
  )
}

/** Adds a key to a map. The name is fixed from then on, so that typing can never overwrite another entry. */
export function NameAdder({
  name,
  valueFor,
  ...rest
}: TaskFieldProps & { valueFor: (added: string) => unknown }) {
  const form = useForm()
  const [typed, setTyped] = useState('')
  const map = mapAt(form.draft, name)
  const wanted = typed.trim()
  const taken = Object.hasOwn(map, wanted)

  function add(): void {
    setValue(form, name, { ...map, [wanted]: valueFor(wanted) })
    setTyped('')
  }

  return (
    <form onSubmit={submitting(add)}>
      <Field
        {...rest}
        label={`${labelOf(name)} to add`}
        value={typed}
        problem={taken ? 'is already listed' : problemAt(form, name)}
        onChange={setTyped}
        beside={
          <Button type="submit" disabled={wanted === '' || taken}>
            Add
          </Button>
        }
      />
    </form>
  )
}

export function NamedValues({ name, placeholder }: TaskFieldProps) {
  const form = useForm()
  const map = mapAt(form.draft, name)
  const change = (changed: unknown): void => setValue(form, name, changed)
  return (
    <>
      {Object.entries(map).map(([key, value]) => (
        <Field
          key={key}
          label={`${labelOf(name)} ${key}`}
          value={asText(value)}
          hint="Write a secret as ${VARIABLE}. Its value comes from the environment and is never stored."
          problem={problemAt(form, `${name}.${key}`)}
          onChange={(text) => change({ ...map, [key]: text })}
          beside={<RemoveButton what={key} onClick={() => change(without(map, key))} />}
        />
      ))}
      <NameAdder name={name} valueFor={() => ''} placeholder={placeholder} />
    </>
  )
}

interface FoldProps {
  /** The task's keys that the section edits. */
  name: string | string[]
  title: string
  gist: string
  /** By default, whether any of them is set. */
  filled?: boolean
  children: ReactNode
}

/** A section that few tasks need. It opens when it gains a value or a problem, and only a person closes it. */
export function Fold({ name, title, gist, filled, children }: FoldProps) {
  const form = useForm()
  const keys = [name].flat()
  const isSet = keys.some((key) => valueAt(form.draft, key) !== undefined)
  const reasons = Number(filled ?? isSet) + keys.flatMap((key) => problemsUnder(form, key)).length
  const [view, setView] = useState({ reasons, open: reasons > 0 })
  if (view.reasons !== reasons) setView({ reasons, open: view.open || reasons > view.reasons })
  return (
    <details
      className="fold"
      aria-label={title}
      open={view.open}
      onToggle={({ currentTarget: { open } }) => setView({ reasons, open })}
    >
      <summary className="row">
        <ChevronRight />
        <strong>{title}</strong>
        <span className="muted truncate">{gist}</span>
      </summary>
      {view.open && <div className="stack">{children}</div>}
    </details>
  )
}
