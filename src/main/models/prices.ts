import { Refusal } from '../../shared/errors.ts'
import type { Rates, Tariff } from '../../shared/events.ts'
import type { Settings } from '../../shared/settings.ts'
import { DEFAULT_MODEL, type Price, type Task, isScripted } from '../../shared/task.ts'

export const PRICES_DATE = '2026-12-25'
const US_INFERENCE = 1.1

interface Listing {
  ids: string[]
  price: Price
  long?: Price & { above: number }
  /** Takes `thinking: { type: 'adaptive', display: 'summarized' }`. */
  showsThinking?: true
  /** In tokens, where it is known to be under a million. */
  window?: number
}

const price = (input: number, output: number, cacheRead: number): Price => ({
  input,
  output,
  cache_write: input * 1.25,
  cache_read: cacheRead,
})

/** Where sources disagree on a price, this has the higher. */
const LISTINGS: Listing[] = [
  { ids: ['sonnet-5-6', 'sonnet-5-5', 'sonnet-5'], price: price(2, 10, 0.2), showsThinking: true },
  { ids: ['opus-5-6', 'opus-5-5'], price: price(4, 20, 0.2), showsThinking: true },
  { ids: ['fable-5-2', 'mythos-5-2'], price: price(8, 40, 0.2), showsThinking: true },
  {
    ids: ['haiku-5-5'],
    price: price(0.1, 0.5, 0.01),
    long: { ...price(0.5, 2.5, 0.05), above: 100_000 },
    showsThinking: true,
  },
  { ids: ['fable-5-1', 'mythos-5-1'], price: price(10, 50, 0.25), showsThinking: true },
  { ids: ['fable-5', 'mythos-5'], price: price(10, 50, 1), showsThinking: true },
  { ids: ['opus-5', 'opus-4-8', 'opus-4-7'], price: price(5, 25, 0.5), showsThinking: true },
  { ids: ['opus-4-6', 'opus-4-5'], price: price(5, 25, 0.5) },
  { ids: ['sonnet-4-6'], price: price(3, 15, 0.3) },
  { ids: ['haiku-4-5'], price: price(1, 5, 0.1), window: 200_000 },
]

const BY_ID = new Map<string, Listing>(
  LISTINGS.flatMap((listing) => listing.ids.map((id) => [`claude-${id}`, listing] as const)),
)

/** A dated id, such as `claude-haiku-4-5-20251001`, is the same model. */
export const listingFor = (model: string): Listing | undefined => BY_ID.get(model.replace(/-\d{8}$/, ''))

const USUAL_WINDOW = 1_000_000
/** A reply has to fit in the window too. */
const REPLY_ROOM = 32_000

/** The largest request that a listed model takes. An unlisted one says so itself, by refusing. */
export function largestRequestTo(model: string): number | undefined {
  const listing = listingFor(model)
  return listing && (listing.window ?? USUAL_WINDOW) - REPLY_ROOM
}

export const listedPrices = (): Record<string, Price> =>
  Object.fromEntries([...BY_ID].map(([id, listing]) => [id, listing.price]))

/** Cache prices that are not given are taken at their dearest: a quarter more to write, no discount to read. */
function ratesOf({ input, output, cache_write, cache_read }: Price): Rates {
  return { input, output, cacheWrite: cache_write ?? input * 1.25, cacheRead: cache_read ?? input }
}

/** The task's price, else the settings', else the list's. A scripted run simulates the default model's. */
export function tariffFor(task: Task, { prices }: Settings): Tariff {
  const listing = listingFor(isScripted(task) ? DEFAULT_MODEL : task.model)
  const usMultiplier = listing && !isScripted(task) ? US_INFERENCE : 1
  const given = task.price ?? (Object.hasOwn(prices, task.model) ? prices[task.model] : undefined)
  if (given) return { ...ratesOf(given), usMultiplier }
  if (!listing) {
    throw new Refusal(
      `There is no price for the model "${task.model}", so its spending could not be capped. Check the name, or add ` +
        '`price: {input: 2, output: 10}` (US dollars per million tokens; 0 for a free local model) to the task or to `prices` in the settings.',
    )
  }
  const { long } = listing
  return {
    ...ratesOf(listing.price),
    usMultiplier,
    ...(long && { long: { ...ratesOf(long), above: long.above } }),
  }
}
