import { Plus } from 'lucide-react'
import { itemsSchema } from '../../shared/task/checks.ts'
import { formatCount } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Caution, Problem } from '../components/states.tsx'
import { isOn, listAt, mapOf, valueAt } from './draft.ts'
import { Entry, type EntryProps, Fold, TaskField, TaskFlag, TaskList, entriesAt } from './fields.tsx'
import { type Form, labelOf, problemAt, setList, useForm } from './form.ts'
import { FieldList, FieldUses } from './ItemFields.tsx'

const DEFAULT_PARALLEL = itemsSchema.in.shape.parallel.parse(undefined)

const KINDS = Object.entries({
  command: {
    adds: 'A command passes',
    placeholder: 'For example: npm test',
    hint: 'It runs in the sandbox and must exit with 0. Its tests and its runner are protected.',
  },
  files: {
    adds: 'Files are written',
    placeholder: 'For example: out/*.json',
    hint: 'Only files that this run wrote count.',
  },
  unchanged: { adds: 'Files stay unchanged', placeholder: 'For example: ledger/**', hint: undefined },
})

function CheckEntry(props: EntryProps) {
  const present = KINDS.filter(([kind]) => kind in props.form.draft)
  // An emptied field keeps its key, which is all that says what kind of check this is.
  const keys = Object.fromEntries(present.map(([kind]) => [kind, '']))
  const form: Form = { ...props.form, onChange: (draft) => props.form.onChange({ ...keys, ...draft }) }
  return (
    <Entry {...props} form={form}>
      {present.map(([kind, { placeholder, hint }]) => (
        <TaskField
          key={kind}
          name={kind}
          label={labelOf(`done_when.${kind}`)}
          placeholder={placeholder}
          hint={hint}
        />
      ))}
      {['command', 'add_tests'].some((key) => key in form.draft) && (
        <TaskFlag name="add_tests" hint="New test files are allowed. Those that exist stay protected." />
      )}
      {['files', 'count', 'schema'].some((key) => key in form.draft) && (
        <div className="fields">
          <TaskField name="count" numeric placeholder="At least one" />
          <TaskField name="schema" hint="Optional. Each file must fit this JSON Schema." />
        </div>
      )}
      {['files', 'columns'].some((key) => key in form.draft) && (
        <TaskList
          name="columns"
          example="id"
          hint="Optional. Every record of a CSV or JSON file must have these."
        />
      )}
    </Entry>
  )
}

function Items() {
  const form = useForm()
  const has = (...keys: string[]): boolean => keys.some((key) => Boolean(valueAt(form.draft, `items.${key}`)))
  return (
    <>
      <TaskField
        name="items.files"
        placeholder="For example: *.jpg"
        hint="Each file that matches at the start must end up done, or be reported unknown."
      />
      {valueAt(form.draft, 'items') !== undefined && (
        <>
          <FieldList />
          {has('fields', 'rename', 'table', 'second_reader') && <FieldUses />}
          <div className="fields">
            {(!has('fields') || has('renamed_to', 'produces')) && (
              <>
                <TaskField
                  name="items.renamed_to"
                  hint="A regular expression, such as ^done-. If it is empty, any name counts. To name files after their values, add fields instead."
                />
                <TaskField name="items.produces" hint="Without fields. Such as out/{stem}.json." />
              </>
            )}
            <TaskField name="items.max_unknown" numeric placeholder="10%" hint="A count or a share." />
          </div>
          <TaskFlag
            name="items.only_new"
            usual={has('fields')}
            hint="Skip files that an earlier run finished or reported unknown."
          />
          <TaskFlag
            name="items.separately"
            hint="Each starts with a fresh context, and you can try a few first."
          />
        </>
      )}
      {(isOn(form.draft, 'items.separately') || valueAt(form.draft, 'items.parallel') !== undefined) && (
        <div className="fields">
          <TaskField name="items.parallel" numeric placeholder={formatCount(DEFAULT_PARALLEL)} />
        </div>
      )}
      <Problem>{problemAt(form, 'items')}</Problem>
    </>
  )
}

/** `isAsked`: the job's own questions cover the usual part of it. */
export function FinishFold({ isAsked }: { isAsked: boolean }) {
  const form = useForm()
  const checks = listAt(form.draft, 'done_when')
  return (
    <Fold
      name={['items', 'done_when', 'unprotect']}
      title="The finish"
      gist="Items to work through, and every check"
      filled={isAsked ? 'unprotect' in form.draft : undefined}
    >
      {checks.length === 0 && valueAt(form.draft, 'items') === undefined ? (
        <Caution>No check. Without items or a check, you have only the model’s word that it is done.</Caution>
      ) : (
        <p className="muted">The run ends as Verified only when all of this holds.</p>
      )}
      <Items />
      {entriesAt(form, 'done_when').map((entry, place) => (
        <CheckEntry key={place} {...entry} />
      ))}
      <Problem>{problemAt(form, 'done_when')}</Problem>
      <div className="row wrap">
        Add a check
        {KINDS.map(([kind, { adds }]) => (
          <Button key={kind} onClick={() => setList(form, 'done_when', [...checks, { [kind]: '' }])}>
            <Plus /> {adds}
          </Button>
        ))}
      </div>
      {(checks.some((check) => 'command' in mapOf(check)) || 'unprotect' in form.draft) && (
        <TaskList
          name="unprotect"
          example="test/fixtures/**"
          hint="A command check protects tests and runner settings. The agent may still change these."
        />
      )}
    </Fold>
  )
}
