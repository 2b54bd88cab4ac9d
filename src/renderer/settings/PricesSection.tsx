import { ChevronRight } from 'lucide-react'
import { useState } from 'react'
import type { SettingsView } from '../../shared/api/maintenance.ts'
import type { Price } from '../../shared/task/task.ts'
import { plural } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Field } from '../components/Field.tsx'
import { Panel } from '../components/layout.tsx'
import { Problem } from '../components/states.tsx'
import { useTyped } from '../data/kept.ts'
import { numberOrText } from '../new-run/draft.ts'
import { hasWords } from './ModelField.tsx'
import { NotSaved } from './NotSaved.tsx'
import { useSaver } from './saving.ts'

const COLUMNS = [
  ['input', 'Input'],
  ['output', 'Output'],
  ['cache_write', 'Cache write'],
  ['cache_read', 'Cache read'],
] as const

const exactUsd = new Intl.NumberFormat('en-US', {
  style: 'currency',
  currency: 'USD',
  maximumFractionDigits: 6,
})

interface PriceTableProps {
  label: string
  prices: [string, Price][]
  sourceOf: (model: string) => string
  onRemove?: (model: string) => void
}

function PriceTable({ label, prices, sourceOf, onRemove }: PriceTableProps) {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- so that a keyboard can scroll it
    <section className="price-box" aria-label={label} tabIndex={0}>
      <table className="prices">
        <thead>
          <tr>
            <th>Model</th>
            {COLUMNS.map(([name, heading]) => (
              <th key={name}>{heading}</th>
            ))}
            <th>Source</th>
          </tr>
        </thead>
        <tbody>
          {prices.map(([name, price]) => (
            <tr key={name}>
              <th scope="row" className="mono">
                {name}
              </th>
              {COLUMNS.map(([rate]) => (
                <td key={rate}>{price[rate] === undefined ? '–' : exactUsd.format(price[rate])}</td>
              ))}
              <td className="muted">
                {sourceOf(name)}
                {onRemove && (
                  <>
                    {' · '}
                    <button
                      type="button"
                      aria-label={`Remove the price of ${name}`}
                      onClick={() => onRemove(name)}
                    >
                      Remove
                    </button>
                  </>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  )
}

function ListedPrices({ view: { settings, listedPrices } }: { view: SettingsView }) {
  const { models, supplement } = listedPrices
  const [filter, setFilter] = useState('')
  const all = Object.entries(models)
  const shown = all.filter(([name]) => hasWords(name, filter))

  function sourceOf(name: string): string {
    if (Object.hasOwn(settings.prices, name)) return 'Replaced by yours'
    return supplement.models.includes(name) ? `Supplement, ${supplement.date}` : 'Listed'
  }

  return (
    <details>
      <summary className="row">
        <ChevronRight />
        <strong>Listed prices</strong>
        <span className="muted truncate">{plural(all.length, 'model')} of Anthropic and OpenAI</span>
      </summary>
      <div className="stack">
        <Field
          label="Find a price"
          hint={
            supplement.models.length > 0
              ? 'The supplement is Nightdesk’s own, for models that the list does not have yet.'
              : undefined
          }
          value={filter}
          onChange={setFilter}
        />
        {shown.length > 0 ? (
          <PriceTable label="Listed prices" prices={shown} sourceOf={sourceOf} />
        ) : (
          <p className="muted">None of these has that in its name.</p>
        )}
      </div>
    </details>
  )
}

export function PricesSection({ view }: { view: SettingsView }) {
  const { settings, listedPrices } = view
  const [typed, setTyped] = useTyped('settings:price')
  const { model = '', ...rates } = typed
  const saver = useSaver()

  async function add(): Promise<void> {
    const given = Object.entries(rates).filter(([, rate]) => rate.trim() !== '')
    const price = Object.fromEntries(given.map(([name, rate]) => [name, numberOrText(rate.trim())]))
    await saver.save({ key: ['prices', model.trim()], value: price })
    setTyped({})
  }

  const remove = (name: string): void => saver.run(() => saver.save({ key: ['prices', name] }))

  return (
    <Panel title="Prices">
      <p className="muted">
        US dollars per million tokens, from {listedPrices.source} as of {listedPrices.date}. A price of your
        own replaces the listed one.
      </p>
      {Object.keys(settings.prices).length > 0 && (
        <PriceTable
          label="Your prices"
          prices={Object.entries(settings.prices)}
          sourceOf={() => 'Yours'}
          onRemove={remove}
        />
      )}
      <form className="price-form" onSubmit={saver.submit(add)}>
        <Field label="Model" value={model} onChange={(text) => setTyped({ ...typed, model: text })} />
        {COLUMNS.map(([name, label]) => (
          <Field
            key={name}
            label={label}
            value={rates[name] ?? ''}
            onChange={(rate) => setTyped({ ...typed, [name]: rate })}
          />
        ))}
        <Button type="submit" disabled={saver.busy || model.trim() === ''}>
          Save price
        </Button>
      </form>
      {Object.values(typed).some(Boolean) && <NotSaved onDiscard={() => setTyped({})} />}
      <Problem>{saver.error}</Problem>
      <ListedPrices view={view} />
    </Panel>
  )
}
