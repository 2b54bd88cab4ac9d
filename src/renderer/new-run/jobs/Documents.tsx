import { useState } from 'react'
import { type KindChoice, globOf, kindName, kindsIn } from '../../../shared/task/file-kinds.ts'
import { sampleName } from '../../../shared/task/names.ts'
import { fieldsSchema } from '../../../shared/task/fields.ts'
import { formatCount, formatUsd, plural } from '../../../shared/text/format.ts'
import { Button } from '../../components/Button.tsx'
import { Checkbox, Choices } from '../../components/Field.tsx'
import { Problem } from '../../components/states.tsx'
import { type Draft, mapAt, textAt, valueAt, withValue } from '../draft.ts'
import { TaskField } from '../fields.tsx'
import { CurrentForm, problemAt, setValue, useForm } from '../form.ts'
import { FieldList, NameTemplate, SecondReader } from '../ItemFields.tsx'
import { filesTicked, limitsFor, withValues } from './jobs.ts'
import { SEPARATORS, partsOf, templateOf } from './name-parts.ts'
import { Advice, Offers, Question, type QuestionsProps } from './questions.tsx'

/** Offered in a folder that is waiting for its first documents. */
const USUAL_KINDS = ['pdf', 'jpg', 'png']

const toggled = (list: string[], entry: string): string[] =>
  list.includes(entry) ? list.filter((other) => other !== entry) : [...list, entry]

function KindTicks({ facts, choice }: QuestionsProps & { choice: KindChoice }) {
  const form = useForm()
  const { extensions, inSubfolders } = choice
  const [isDeep, setDeep] = useState(inSubfolders)
  // With nothing ticked, the file has nowhere to say it.
  const deep = extensions.length > 0 ? inSubfolders : isDeep
  const [opened] = useState(extensions)
  const readable = facts?.kinds.filter(({ extension }) => kindName(extension)) ?? []
  const inReach = facts?.kinds.filter(({ here }) => deep || here > 0).map(({ extension }) => extension) ?? []
  const unreadable = inReach.filter((extension) => !kindName(extension))
  const found = inReach.length > unreadable.length ? inReach.filter(kindName) : USUAL_KINDS
  const below = readable.reduce((sum, kind) => sum + kind.below, 0)

  function change(changed: Partial<KindChoice>): void {
    const next = { extensions, inSubfolders: deep, ...changed }
    setDeep(next.inSubfolders)
    setValue(form, 'items.files', globOf(next))
  }

  function countOf(wanted: string): string {
    const { here = 0, below: deeper = 0 } = facts?.kinds.find(({ extension }) => extension === wanted) ?? {}
    const count = here + (deep ? deeper : 0)
    return count > 0 ? formatCount(count) : 'none yet'
  }

  if (!facts && extensions.length === 0) return <p className="muted">Choose a folder to see what it holds.</p>
  return (
    <>
      <div className="ticks">
        {[...new Set([...found, ...opened, ...extensions])].map((extension) => (
          <Checkbox
            key={extension}
            checked={extensions.includes(extension)}
            onChange={() => change({ extensions: toggled(extensions, extension) })}
          >
            <span>
              {kindName(extension) ?? 'Files'} (.{extension}){' '}
              <span className="muted">· {countOf(extension)}</span>
            </span>
          </Checkbox>
        ))}
      </div>
      {(below > 0 || deep) && (
        <Checkbox checked={deep} onChange={() => change({ inSubfolders: !deep })}>
          <span>
            Look in subfolders too <span className="muted">· {plural(below, 'more file')}</span>
          </span>
        </Checkbox>
      )}
      {unreadable.length > 0 && (
        <p className="muted">
          Not offered, since they may not be readable:{' '}
          {unreadable.map((extension) => `.${extension}`).join(', ')}
        </p>
      )}
      {facts?.partial && <p className="muted">{facts.partial}</p>}
    </>
  )
}

function WhichFiles({ path, facts }: QuestionsProps) {
  const form = useForm()
  const glob = textAt(form.draft, 'items.files')
  const choice = glob ? kindsIn(glob) : { extensions: [], inSubfolders: false }
  const files = filesTicked(form.draft, facts)
  const sized = limitsFor(files)
  const isTight = !path && Number(valueAt(form.draft, 'limits.usd')) < sized['limits.usd'] / 2
  return (
    <Question title="Which files">
      {choice ? (
        <KindTicks facts={facts} choice={choice} />
      ) : (
        <div className="row wrap">
          <span className="prose">
            Those that match <code>{glob}</code>
          </span>
          <Button onClick={() => setValue(form, 'items.files', undefined)}>Choose by kind instead</Button>
        </div>
      )}
      <Problem>{problemAt(form, 'items.files')}</Problem>
      {isTight && files > 0 && (
        <div className="row wrap">
          <span className="muted">The limits may be too low for {plural(files, 'file')}.</span>
          <Button onClick={() => form.onChange(withValues(form.draft, sized))}>
            Allow {formatUsd(sized['limits.usd'])} and {sized['limits.time']}
          </Button>
        </div>
      )}
    </Question>
  )
}

function NewName() {
  const form = useForm()
  const template = textAt(form.draft, 'items.rename')
  const parts = partsOf(template)
  // A template that is being typed must not turn into ticks half way.
  const [isTyped] = useState(!parts)
  if (!parts || isTyped) return <NameTemplate />
  const fields = fieldsSchema.safeParse(valueAt(form.draft, 'items.fields')).data
  const change = (changed: object): void =>
    setValue(form, 'items.rename', templateOf({ ...parts, ...changed }))
  return (
    <Question title="What goes in each file’s new name, in the order that you tick it">
      <div className="ticks">
        {Object.keys(mapAt(form.draft, 'items.fields')).map((field) => (
          <Checkbox
            key={field}
            checked={parts.fields.includes(field)}
            onChange={() => change({ fields: toggled(parts.fields, field) })}
          >
            <span className="prose">{field}</span>
          </Checkbox>
        ))}
        {parts.fields.length > 1 && (
          <span className="push">
            <Choices
              label="Between the parts of the name"
              value={parts.separator}
              options={SEPARATORS}
              onChange={(separator) => change({ separator })}
            />
          </span>
        )}
      </div>
      <p className="muted prose">
        {template
          ? fields && `A file would be called ${sampleName(template, fields, 'scan')}`
          : 'With none ticked, the files keep their names.'}
      </p>
      <Problem>{problemAt(form, 'items.rename')}</Problem>
    </Question>
  )
}

/** A field that is removed leaves the name too. */
function withoutLostFields(draft: Draft): Draft {
  const parts = partsOf(textAt(draft, 'items.rename'))
  const fields = parts?.fields.filter((field) => Object.hasOwn(mapAt(draft, 'items.fields'), field)) ?? []
  return parts ? withValue(draft, 'items.rename', templateOf({ ...parts, fields })) : draft
}

export function DocumentsQuestions({ path, facts }: QuestionsProps) {
  const form = useForm()
  const table = textAt(form.draft, 'items.table')
  return (
    <>
      <WhichFiles path={path} facts={facts} />
      <Question title="What to read from each">
        <CurrentForm value={{ ...form, onChange: (draft) => form.onChange(withoutLostFields(draft)) }}>
          <FieldList />
        </CurrentForm>
      </Question>
      <NewName />
      <TaskField
        name="items.table"
        label="Table to enter them in"
        placeholder="No table"
        hint="A .csv or Excel .xlsx file. If it is your own ledger, its other rows are kept."
      />
      <Offers
        offers={facts?.tables}
        chosen={table}
        onChoose={(chosen) => setValue(form, 'items.table', chosen)}
      />
      <SecondReader />
      <Advice example="Dates are written day first." />
    </>
  )
}
