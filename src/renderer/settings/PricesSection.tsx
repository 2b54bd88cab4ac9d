import { useState } from 'react'
import { Field } from '../components/Field.tsx'
import { Panel } from '../components/Page.tsx'
import { Problem } from '../components/states.tsx'
import { numberOrText } from '../new-run/draft.ts'
import { type SectionProps, useSaver } from './section.ts'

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

export function PricesSection(props: SectionProps) {
  const { settings, listedPrices } = props.view
  const [model, setModel] = useState('')
  const [rates, setRates] = useState<Record<string, string>>({})
  const saver = useSaver(props)

  async function add(): Promise<void> {
    const given = Object.entries(rates).filter(([, rate]) => rate.trim() !== '')
    const price = Object.fromEntries(given.map(([name, rate]) => [name, numberOrText(rate.trim())]))
    await saver.save({ prices: { ...settings.prices, [model.trim()]: price } })
    setModel('')
    setRates({})
  }

  function remove(name: string): void {
    const { [name]: _removed, ...prices } = settings.prices
    saver.run(() => saver.save({ prices }))
  }

  return (
    <Panel title="Prices">
      <p className="muted">
        US dollars per million tokens, as listed on {listedPrices.date}. A price of your own replaces the
        listed one.
      </p>
      <table className="prices">
        <thead>
          <tr>
            <th>Model</th>
            {COLUMNS.map(([name, label]) => (
              <th key={name}>{label}</th>
            ))}
            <th>Source</th>
          </tr>
        </thead>
        <tbody>
          {Object.entries({ ...listedPrices.models, ...settings.prices }).map(([name, price]) => (
            <tr key={name}>
              <th scope="row" className="mono">
                {name}
              </th>
              {COLUMNS.map(([rate]) => (
                <td key={rate}>{price[rate] === undefined ? '–' : exactUsd.format(price[rate])}</td>
              ))}
              <td className="muted">
                {Object.hasOwn(settings.prices, name) ? (
                  <>
                    Yours ·{' '}
                    <button
                      type="button"
                      aria-label={`Remove the price of ${name}`}
                      onClick={() => remove(name)}
                    >
                      Remove
                    </button>
                  </>
                ) : (
                  'Listed'
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <form className="price-form" onSubmit={saver.submit(add)}>
        <Field label="Model" value={model} onChange={setModel} />
        {COLUMNS.map(([name, label]) => (
          <Field
            key={name}
            label={label}
            value={rates[name] ?? ''}
            onChange={(rate) => setRates({ ...rates, [name]: rate })}
          />
        ))}
        <button type="submit" className="button" disabled={saver.busy || model.trim() === ''}>
          Save price
        </button>
      </form>
      <Problem>{saver.error}</Problem>
    </Panel>
  )
}
