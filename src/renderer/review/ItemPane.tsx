import { useState } from 'react'
import type { Item } from '../../shared/log/ledger.ts'
import { type ItemRules, nameOf } from '../../shared/task/checks.ts'
import { readValue, readValues } from '../../shared/task/field-values.ts'
import type { Values } from '../../shared/task/fields.ts'
import { pathsFor } from '../../shared/task/names.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { VALUE_STATES, valuesOf } from '../../shared/views/item-values.ts'
import { Label } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { Exact, ExactCode } from '../components/Exact.tsx'
import { Empty, Problem } from '../components/states.tsx'
import { StepLink } from '../components/StepLink.tsx'
import { ReadViews } from '../run/evidence/Evidence.tsx'
import { readsBehind } from '../run/evidence/reads.ts'
import type { RunRecord } from '../run/record.ts'
import { useIsSaved } from '../sharing/saved.ts'
import { type Press, useDwell } from './dwell.ts'
import { type EditorProps, FieldsEditor, NameEditor } from './editors.tsx'
import { ItemNotes, Output } from './ItemNotes.tsx'
import { useChords } from './keys.ts'
import { lookOfEntry } from './looks.ts'
import type { Entry } from './queue.ts'
import { ScanPane } from './ScanPane.tsx'

function problemsWith({ fields }: ItemRules, item: Item, typed: Values): Values {
  if (!fields) return typed.name?.trim() === '' ? { name: 'The name is empty.' } : {}
  const all = new Map(Object.entries({ ...item.values, ...typed }))
  return Object.fromEntries(
    Object.entries(fields).flatMap(([field, kind]) => {
      const reading = readValue(kind, all.get(field))
      return 'problem' in reading ? [[field, `${field} ${reading.problem}.`]] : []
    }),
  )
}

function ResultingName({
  rules: { fields, rename },
  item,
  typed,
}: {
  rules: ItemRules
  item: Item
  typed: Values
}) {
  if (!fields || !item.path) return null
  const read = Object.keys(typed).length > 0 ? readValues(fields, { ...item.values, ...typed }) : undefined
  const path =
    rename && read && 'values' in read ? pathsFor(rename, read.values, item.path).next().value : item.path
  return (
    <div className="prose">
      <h3 className="caption">{path === item.path ? 'Its name' : 'It will be renamed to'}</h3>
      <ExactCode>{nameOf(path)}</ExactCode>
    </div>
  )
}

/** A saved log has no files, but it has the text that the model was given. */
function AsRead({ record, item }: { record: RunRecord; item: Item }) {
  const reads = readsBehind(record, item.step ?? 0, item.output ?? item.path ?? item.name)
  if (reads.length === 0) return <Empty title="The scans are not in a saved log" />
  return (
    <div className="stack padded">
      <ReadViews run={record.state.start.run} reads={reads} />
    </div>
  )
}

interface ItemPaneProps {
  record: RunRecord
  rules: ItemRules
  entry: Entry
  typed: Values
  /** Why nothing can be corrected or accepted. */
  locked: string | undefined
  isBusy: boolean
  onType: (typed: Values) => void
  onAccept: () => Promise<void>
  onSkip: (() => void) | undefined
  onTakeBack: (() => void) | undefined
}

export function ItemPane({ record, rules, entry, typed, locked, isBusy, ...on }: ItemPaneProps) {
  const { item } = entry
  const { run } = record.state.start
  const isSaved = useIsSaved()
  const values = valuesOf(item)
  const fields = Object.keys(rules.fields ?? {})
  const [sentTo, setSentTo] = useState(() => {
    const ranks = values.map(({ state }) => VALUE_STATES.indexOf(state))
    return { place: Math.max(0, ranks.indexOf(ranks.reduce((a, b) => Math.min(a, b), Infinity))) }
  })
  const [place, setPlace] = useState(sentTo.place)
  const [isJudged, setIsJudged] = useState(false)
  const [refusal, setRefusal] = useState<string>()
  const dwell = useDwell()
  const isTyped = Object.keys(typed).length > 0
  const problems = isTyped ? problemsWith(rules, item, typed) : {}
  const count = fields.length || values.length

  function sendTo(to: number): void {
    setPlace(to)
    setSentTo({ place: to })
  }

  function type(field: string, text: string): void {
    const { [field]: _before, ...others } = typed
    const stored = rules.fields ? (item.values?.[field] ?? '') : nameOf(item.path ?? item.name)
    on.onType(text === stored ? others : { ...others, [field]: text })
    setRefusal(undefined)
  }

  function accept(press: Press): void {
    if (locked || (item.status === 'left' && !isTyped)) return on.onSkip?.()
    if (isBusy || !dwell.isOver(press)) return
    const [faulty] = Object.keys(problems)
    if (faulty === undefined)
      return void on.onAccept().catch((error: unknown) => setRefusal(messageOf(error)))
    // While an unknown item is being filled in, Enter goes to its next empty field.
    setIsJudged(Object.hasOwn(typed, faulty) || faulty === fields[place])
    sendTo(Math.max(0, fields.indexOf(faulty)))
  }

  function escape({ target }: KeyboardEvent): void {
    const field = fields[place] ?? 'name'
    if (!(target instanceof HTMLTextAreaElement)) return
    if (!Object.hasOwn(typed, field)) return target.blur()
    const { [field]: _dropped, ...others } = typed
    on.onType(others)
    setRefusal(undefined)
    sendTo(place)
  }

  useChords({
    Enter: accept,
    Escape: escape,
    ArrowUp: () => sendTo(Math.max(0, place - 1)),
    ArrowDown: () => sendTo(Math.max(0, Math.min(count - 1, place + 1))),
  })

  const editor: EditorProps = {
    values,
    typed,
    problems: {
      ...(isJudged && problems),
      ...(refusal && isTyped && { [fields[place] ?? 'name']: refusal }),
    },
    readOnly: locked !== undefined,
    sentTo,
    place,
    onType: type,
    onFocus: rules.fields ? setPlace : sendTo,
  }
  const focused = rules.fields ? values.find(({ field }) => field === fields[place]) : values[place]
  const untyped = item.status === 'done' ? 'Accept' : 'Leave it as it is'
  return (
    <>
      <section className="review-scan" aria-label="Scan">
        {isSaved ? (
          <AsRead record={record} item={item} />
        ) : (
          <ScanPane run={run} item={item} values={values} focused={focused} onShown={dwell.begin} />
        )}
      </section>
      <section className="review-item" aria-label="Item">
        <div className="stack">
          <div>
            <h2>
              <Exact>{item.name}</Exact>
            </h2>
            <div className="row muted">
              <Label {...lookOfEntry(entry)} />
              {item.step !== undefined && <StepLink run={run} step={item.step} />}
            </div>
          </div>
          <ItemNotes state={record.state} item={item} />
          {rules.fields ? (
            <FieldsEditor {...editor} fields={rules.fields} />
          ) : (
            <NameEditor {...editor} item={item} />
          )}
          <ResultingName rules={rules} item={item} typed={typed} />
          {item.output && <Output state={record.state} item={item} />}
        </div>
        <footer>
          <Problem>{isTyped ? undefined : refusal}</Problem>
          {locked && <p className="muted">{locked}</p>}
          {on.onTakeBack && !locked && (
            <Button disabled={isBusy} onClick={on.onTakeBack}>
              {item.corrected?.length ? 'Take back the correction' : 'Take back the acceptance'}
            </Button>
          )}
          <div className="row">
            {!locked && (
              <Button primary disabled={isBusy} onClick={accept}>
                {isTyped ? 'Save' : untyped} <kbd aria-hidden>Enter</kbd>
              </Button>
            )}
            <Button data-repeats disabled={!on.onSkip} onClick={on.onSkip}>
              {locked ? 'Next' : 'Skip'} <kbd aria-hidden>PgDn</kbd>
            </Button>
          </div>
        </footer>
      </section>
    </>
  )
}
