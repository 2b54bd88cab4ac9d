// Prices and windows: the operator's own, else those of a list that others keep, else ours for what it lacks.
import type * as PriceList from '@pydantic/genai-prices'
import { Refusal } from '../../shared/text/errors.ts'
import type { Rates, Tariff } from '../../shared/log/events.ts'
import { DEFAULT_PROVIDER } from '../../shared/task/providers.ts'
import type { Settings } from '../../shared/task/settings.ts'
import { DEFAULT_MODEL, type Price, type Task, isScripted } from '../../shared/task/task.ts'
import { onDemand } from '../on-demand.ts'
import { type Provider, providerNamed } from './providers.ts'

/** The package does not carry its date, so its version is pinned and a test keeps the two together. */
export const PRICE_LIST = { name: '@pydantic/genai-prices', version: '0.1.13', date: '2026-10-15' }
export const SUPPLEMENT_DATE = '2026-12-25'
const US_INFERENCE = 1.1
const FREE: Price = { input: 0, output: 0 }

interface Listing {
  rates: Rates
  long?: Tariff['long']
  /** In tokens. */
  window?: number
}

const claude = (input: number, output: number, cacheRead: number): Listing => ({
  rates: { input, output, cacheWrite: input * 1.25, cacheRead },
  window: 1_000_000,
})

/**
 * Only Anthropic's models that the list lacks, from each model's overview page at platform.claude.com.
 * Where sources disagree on the price of reading the cache, this has the higher.
 */
export const SUPPLEMENT = new Map([
  ['claude-sonnet-5-6', claude(2, 10, 0.2)],
  ['claude-opus-5-6', claude(4, 20, 0.2)],
  ['claude-fable-5-2', claude(8, 40, 0.2)],
  ['claude-mythos-5-2', claude(8, 40, 0.2)],
  ['claude-mythos-5-1', claude(10, 50, 0.25)],
  ['claude-mythos-5', claude(10, 50, 1)],
])

const priceList = onDemand<typeof PriceList>(PRICE_LIST.name)

type Seller = Pick<Provider, 'provider' | 'url' | 'isBuiltIn' | 'isFree'>

/** One of the operator's own providers is known by its address, since a reseller's prices are its own. */
export function listingFor({ provider, url, isBuiltIn, isFree }: Seller, model: string): Listing | undefined {
  if (isFree) return undefined
  const isAnthropic = isBuiltIn ? provider === DEFAULT_PROVIDER : url.startsWith('https://api.anthropic.com')
  // A dated id, such as `claude-sonnet-5-6-20261221`, is the same model.
  const ours = isAnthropic && SUPPLEMENT.get(model.replace(/-\d{8}$/, ''))
  if (ours) return ours
  const seller = priceList().findProvider(isBuiltIn ? { providerId: provider } : { providerApiUrl: url })
  const found = seller && priceList().calcPrice({}, model, { provider: seller })
  return found ? listingOf(found, model) : undefined
}

function listingOf({ model, model_price: now }: PriceList.PriceCalculation, id: string): Listing | undefined {
  // A night can run into the dearer hours of a price that changes with the time of day.
  const byHour =
    Array.isArray(model.prices) && model.prices.some(({ constraint }) => constraint?.type === 'time_of_date')
  const lists = byHour && Array.isArray(model.prices) ? model.prices.map(({ prices }) => prices) : [now]
  const entries = (...keys: string[]) => lists.flatMap((list) => keys.flatMap((key) => list[key] ?? []))
  // The list has no prices for a router either, whose cost is that of whatever it picks.
  const isByToken =
    entries('input_mtok').length > 0 && entries('output_mtok').length > 0 && !now.requests_kcount
  if (!isByToken && !id.endsWith(':free')) return undefined

  function ratesAt(isLong: boolean): Rates {
    const dearest = (...keys: string[]): number | undefined => {
      const rates = entries(...keys).flatMap((rate) =>
        typeof rate === 'number'
          ? [rate]
          : [rate.base, ...(isLong ? rate.tiers.map(({ price }) => price) : [])],
      )
      return rates.length > 0 ? Math.max(...rates) : undefined
    }
    const input = dearest('input_mtok') ?? 0
    return {
      input,
      output: dearest('output_mtok', 'output_reasoning_mtok') ?? 0,
      cacheWrite: dearest('cache_write_mtok') ?? input,
      cacheRead: dearest('cache_read_mtok') ?? input,
    }
  }
  const starts = entries('input_mtok', 'output_mtok').flatMap((rate) =>
    typeof rate === 'number' ? [] : rate.tiers.map(({ start }) => start),
  )
  return {
    rates: ratesAt(false),
    ...(starts.length > 0 && { long: { ...ratesAt(true), above: Math.min(...starts) } }),
    window: model.context_window,
  }
}

/** Anthropic's and OpenAI's, for showing. */
export function listedPrices(): Record<string, Price> {
  const listed = ['anthropic', 'openai'].flatMap((provider) => {
    const seller = { provider, url: '', isBuiltIn: true, isFree: false }
    const ids =
      priceList()
        .findProvider({ providerId: provider })
        ?.models.map(({ id }) => id) ?? []
    return [...(provider === DEFAULT_PROVIDER ? SUPPLEMENT.keys() : []), ...ids].flatMap((id) => {
      const rates = listingFor(seller, id)?.rates
      return rates ? [[id, asPrice(rates)] as const] : []
    })
  })
  return Object.fromEntries(listed)
}

export const asPrice = ({ input, output, cacheWrite, cacheRead }: Rates): Price => ({
  input,
  output,
  cache_write: cacheWrite,
  cache_read: cacheRead,
})

/** Cache prices that are not given are taken at their dearest: a quarter more to write, no discount to read. */
function ratesOf({ input, output, cache_write, cache_read }: Price): Rates {
  return { input, output, cacheWrite: cache_write ?? input * 1.25, cacheRead: cache_read ?? input }
}

type Priced = Pick<Task, 'provider' | 'model' | 'price'>

/** The task's price, else the settings', else the list's. A scripted run simulates the default model's. */
export function findTariff(task: Priced, settings: Settings): Tariff | undefined {
  const provider = providerNamed(isScripted(task) ? DEFAULT_PROVIDER : task.provider, settings)
  const listing = listingFor(provider, isScripted(task) ? DEFAULT_MODEL : task.model)
  const usMultiplier = listing && provider.api === 'anthropic' && !isScripted(task) ? US_INFERENCE : 1
  const { prices } = settings
  const given = task.price ?? (Object.hasOwn(prices, task.model) ? prices[task.model] : undefined)
  const price = given ?? (provider.isFree ? FREE : undefined)
  if (price) return { ...ratesOf(price), usMultiplier }
  return listing && { ...listing.rates, usMultiplier, ...(listing.long && { long: listing.long }) }
}

export function tariffFor(task: Priced, settings: Settings): Tariff {
  const tariff = findTariff(task, settings)
  if (tariff) return tariff
  throw new Refusal(
    `There is no price for the model "${task.model}" on ${task.provider}, so its spending could not be capped. Check the name, or give its price under Prices in Settings, ` +
      'or in the task file as `price: {input: 2, output: 10}` (US dollars per million tokens; 0 for a free model).',
  )
}
