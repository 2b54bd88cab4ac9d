import { useState } from 'react'
import type { SettingsView } from '../../shared/api/maintenance.ts'
import { formatBytes, formatUsd } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Field } from '../components/Field.tsx'
import { Facts, Panel } from '../components/layout.tsx'
import { NOTIFY_FIELDS } from '../components/notify.ts'
import { Pending, Problem } from '../components/states.tsx'
import { TestPage } from '../components/TestPage.tsx'
import { call } from '../data/api.ts'
import { useTyped } from '../data/kept.ts'
import { useAction, useCall } from '../data/queries.ts'
import { numberOrText } from '../new-run/draft.ts'
import { NotSaved } from './NotSaved.tsx'
import { useSaver } from './saving.ts'

const valueOf = (typed: string) => (typed.trim() === '' ? undefined : numberOrText(typed.trim()))

export function CeilingSection({ view }: { view: SettingsView }) {
  const ceiling = view.settings.daily_usd
  const [typed, setTyped] = useTyped('settings:ceiling')
  const saver = useSaver()
  const text = typed.usd ?? String(ceiling ?? '')
  const isSaved = valueOf(text) === ceiling
  const forget = (): void => setTyped({})
  return (
    <Panel title="Daily ceiling">
      <p>
        {ceiling === undefined
          ? 'There is no ceiling. Each run has only its own limit.'
          : `All runs together may spend ${formatUsd(ceiling)} in any 24 hours.`}
      </p>
      <form
        onSubmit={saver.submit(() => saver.save({ key: ['daily_usd'], value: valueOf(text) }).then(forget))}
      >
        <Field
          label="US dollars in 24 hours"
          hint="Leave it empty for no ceiling."
          value={text}
          onChange={(usd) => setTyped({ usd })}
          beside={
            <Button type="submit" disabled={saver.busy || isSaved}>
              Save ceiling
            </Button>
          }
        />
      </form>
      {!isSaved && <NotSaved onDiscard={forget} />}
      <Problem>{saver.error}</Problem>
    </Panel>
  )
}

export function PagingSection({ view }: { view: SettingsView }) {
  const saved = view.settings.notify
  const [typed, setTyped] = useTyped('settings:paging', { isSecret: true })
  const saver = useSaver()
  const fields = NOTIFY_FIELDS.map((field) => {
    const text = typed[field.key] ?? String(saved[field.key] ?? '')
    return { ...field, text, value: valueOf(text) }
  })
  const changes = fields.flatMap(({ key, value }) =>
    value === saved[key] ? [] : { key: ['notify', key], value },
  )
  const isSaved = changes.length === 0
  const forget = (): void => setTyped({})
  return (
    <Panel title="Paging">
      <p>For every task that does not set its own.</p>
      <form className="stack" onSubmit={saver.submit(() => saver.save(...changes).then(forget))}>
        {fields.map(({ key, label, hint, text }) => (
          <Field
            key={key}
            label={label}
            hint={hint}
            value={text}
            onChange={(value) => setTyped({ ...typed, [key]: value })}
          />
        ))}
        {!isSaved && <NotSaved onDiscard={forget} />}
        <Problem>{saver.error}</Problem>
        <div className="row">
          <Button type="submit" disabled={saver.busy || isSaved}>
            Save paging
          </Button>
          <TestPage
            webhook={typed.webhook ?? saved.webhook ?? ''}
            replies={typed.replies ?? saved.replies ?? ''}
          />
        </div>
      </form>
    </Panel>
  )
}

export function StorageSection() {
  const { value, error, reload } = useCall('storage', {})
  const action = useAction()
  const [freed, setFreed] = useState<number | null>(null)
  const collect = (): void =>
    action.run(async () => {
      setFreed((await call('collect', {})).freedBytes)
      reload()
    })
  return (
    <Panel title="Storage">
      {value && !error ? (
        <Facts
          facts={{
            'Records of runs': formatBytes(value.logBytes),
            'Snapshots for undo': formatBytes(value.snapshotBytes),
            'Staged copies and examples': formatBytes(value.workBytes),
            'OCR weights and the text of scans': formatBytes(value.ocrBytes),
          }}
        />
      ) : (
        <Pending error={error} retry={reload} />
      )}
      <p className="muted">
        A run keeps its snapshots until you delete it from its own screen. Collecting removes only those that
        no run needs.
      </p>
      <Problem>{action.error}</Problem>
      <div className="row">
        <Button disabled={action.busy} onClick={collect}>
          Collect unused snapshots
        </Button>
        <output className="muted">
          {freed !== null && (freed > 0 ? `Freed ${formatBytes(freed)}.` : 'There was nothing to collect.')}
        </output>
      </div>
    </Panel>
  )
}
