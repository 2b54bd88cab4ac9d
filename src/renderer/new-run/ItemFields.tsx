// The keys of a job that reads values out of its items.
import { X } from 'lucide-react'
import { FIELD_KINDS, type FieldKind, fieldsSchema } from '../../shared/task/fields.ts'
import { sampleName } from '../../shared/task/names.ts'
import { isRecord } from '../../shared/task/schema-parts.ts'
import { Button, IconButton } from '../components/Button.tsx'
import { Checkbox, Choices, Field } from '../components/Field.tsx'
import { Problem } from '../components/states.tsx'
import { type Draft, asText, isOn, mapAt, textAt, valueAt, withValue, without } from './draft.ts'
import { NameAdder, TaskField } from './fields.tsx'
import { CurrentForm, labelOf, problemAt, setValue, useForm } from './form.ts'

const KIND_LABELS = Object.fromEntries(FIELD_KINDS.map((kind) => [kind, kind]))
const READER = 'items.second_reader'

function likelyKind(name: string): FieldKind {
  if (/date|\bday\b/i.test(name)) return 'date'
  if (/total|amount|price|cost|\b(vat|tax)\b/i.test(name)) return 'money'
  return /weight|quantity|count\b/i.test(name) && !/account/i.test(name) ? 'number' : 'text'
}

function sampleOf(draft: Draft): string | undefined {
  const [fields, template] = [
    fieldsSchema.safeParse(valueAt(draft, 'items.fields')).data,
    textAt(draft, 'items.rename'),
  ]
  if (!fields || !template) return undefined
  const extension = /\.\w+$/.exec(textAt(draft, 'items.files'))?.[0] ?? '.jpg'
  return sampleName(template, fields, `scan${extension}`)
}

export function FieldList() {
  const form = useForm()
  const fields = mapAt(form.draft, 'items.fields')
  const change = (changed: Draft): void => setValue(form, 'items.fields', changed)
  // A fresh loop for each item is cheaper, and no value can carry over. A job that already has fields keeps its choice.
  const isFirst = Object.keys(fields).length === 0 && valueAt(form.draft, 'items.separately') === undefined
  const add = (draft: Draft): void =>
    form.onChange(isFirst ? withValue(draft, 'items.separately', true) : draft)
  return (
    <>
      {Object.entries(fields).map(([name, kind]) => (
        <div key={name}>
          <div className="row item-field">
            <strong className="truncate">{name}</strong>
            <Choices
              label={`Kind of ${name}`}
              value={asText(kind)}
              options={KIND_LABELS}
              onChange={(chosen) => change({ ...fields, [name]: chosen })}
            />
            <IconButton label={`Remove ${name}`} Icon={X} onClick={() => change(without(fields, name))} />
          </div>
          <Problem>{problemAt(form, `items.fields.${name}`)}</Problem>
        </div>
      ))}
      <CurrentForm value={{ ...form, onChange: add }}>
        <NameAdder
          name="items.fields"
          valueFor={likelyKind}
          placeholder="For example: invoice number"
          hint="The model reads each field from every item, and Nightdesk checks it against that item."
        />
      </CurrentForm>
    </>
  )
}

export function SecondReader() {
  const form = useForm()
  const isAsked = isOn(form.draft, READER) || isRecord(valueAt(form.draft, READER))
  function change(key: string, text: string): void {
    const changed = withValue(form.draft, key, text || undefined)
    form.onChange(valueAt(changed, READER) === undefined ? withValue(changed, READER, true) : changed)
  }
  return (
    <>
      <Checkbox checked={isAsked} onChange={() => setValue(form, READER, isAsked ? undefined : true)}>
        <span>
          {labelOf(READER)}{' '}
          <span className="muted">
            · One more request an item. It catches a subtotal taken for the total.
          </span>
        </span>
      </Checkbox>
      {isAsked && (
        <div className="fields">
          {[`${READER}.provider`, `${READER}.model`].map((key) => (
            <Field
              key={key}
              label={labelOf(key)}
              value={textAt(form.draft, key)}
              placeholder="The same as the first"
              problem={problemAt(form, key)}
              onChange={(text) => change(key, text)}
            />
          ))}
        </div>
      )}
      <Problem>{problemAt(form, READER)}</Problem>
    </>
  )
}

export function NameTemplate() {
  const form = useForm()
  const template = textAt(form.draft, 'items.rename')
  const sample = sampleOf(form.draft)
  const unused = Object.keys(mapAt(form.draft, 'items.fields'))
    .map((name) => `{${name}}`)
    .filter((placeholder) => !template.includes(placeholder))
  const append = (placeholder: string): void =>
    setValue(form, 'items.rename', template ? `${template}_${placeholder}` : placeholder)
  return (
    <>
      <TaskField
        name="items.rename"
        placeholder={unused.length > 0 ? `For example: ${unused.join('_')}` : undefined}
        hint={
          sample ? `A file would be called ${sample}` : 'Optional. A file keeps its folder and its extension.'
        }
      />
      {unused.length > 0 && (
        <div className="row wrap">
          Add to the name
          {unused.map((placeholder) => (
            <Button key={placeholder} onClick={() => append(placeholder)}>
              {placeholder}
            </Button>
          ))}
        </div>
      )}
    </>
  )
}

export function FieldUses() {
  return (
    <>
      <NameTemplate />
      <TaskField
        name="items.table"
        placeholder="For example: ledger.xlsx"
        hint="Optional. A workbook or a CSV file in the folder, with a row for each item. Its other rows are kept."
      />
      <SecondReader />
    </>
  )
}
