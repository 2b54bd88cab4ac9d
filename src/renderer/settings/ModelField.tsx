import { useState } from 'react'
import type { ListedModel } from '../../shared/task/providers.ts'
import { formatCount, plural, showInvisible } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Field, type FieldProps } from '../components/Field.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAction } from '../data/queries.ts'

/** With fewer than two rows a browser draws a drop-down. */
const ROWS = { least: 2, most: 7 }

export function hasWords(name: string, words: string): boolean {
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => name.toLowerCase().includes(word))
}

function tally(listed: number, shown: number): string {
  if (listed === 0) return 'It lists no models. Type the name of one.'
  if (shown === 0) return `No listed model matches, of ${formatCount(listed)}. The name is used as typed.`
  if (shown < listed) return `${formatCount(shown)} of ${plural(listed, 'model')}.`
  return `${plural(listed, 'model')}.${listed > ROWS.most ? ' Type to narrow the list.' : ''}`
}

interface ModelFieldProps extends Pick<FieldProps, 'value' | 'onChange' | 'placeholder' | 'problem'> {
  provider: string
}

/** A model's name: typed, or picked from those that the provider lists when it is asked. */
export function ModelField({ provider, onChange, ...field }: ModelFieldProps) {
  const [listed, setListed] = useState<ListedModel[]>()
  // Apart from the value, so that picking a model does not narrow the list to it.
  const [filter, setFilter] = useState('')
  const action = useAction()
  const shown = listed?.filter(({ id }) => hasWords(id, filter)) ?? []
  const picked = shown.find(({ id }) => id === field.value)

  function list(): void {
    setListed(undefined)
    setFilter('')
    action.run(async () => setListed(await call('models', { provider })))
  }

  function type(text: string): void {
    setFilter(text)
    onChange(text)
  }

  return (
    <div className="model-field">
      <Field
        {...field}
        label="Model"
        onChange={type}
        beside={
          <Button disabled={action.busy} onClick={list}>
            List models
          </Button>
        }
      />
      {shown.length > 0 && (
        <select
          className="input mono"
          aria-label={`Models of ${provider}`}
          size={Math.min(Math.max(shown.length, ROWS.least), ROWS.most)}
          value={picked?.id ?? ''}
          onChange={({ target }) => onChange(target.value)}
        >
          {/* Without it the first model would look picked, and could not be. */}
          <option value="" hidden>
            None
          </option>
          {shown.map(({ id, isPriced }) => (
            <option key={id} value={id}>
              {showInvisible(id)}
              {!isPriced && ' (no price)'}
            </option>
          ))}
        </select>
      )}
      <output className="muted">
        {action.busy && `Asking ${provider}…`}
        {listed && tally(listed.length, shown.length)}
        {picked && !picked.isPriced && ' This one needs a price before it can run.'}
      </output>
      <Problem>{action.error}</Problem>
    </div>
  )
}
