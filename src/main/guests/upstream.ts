// Prices whatever model a guest names, on the task's provider.
import type { Tariff } from '../../shared/log/events.ts'
import type { Settings } from '../../shared/task/settings.ts'
import type { Task } from '../../shared/task/task.ts'
import { listingFor, tariffFor } from '../models/prices.ts'
import type { Target } from '../models/protocol.ts'
import { providerNamed } from '../models/providers.ts'
import type { Upstream } from './desk.ts'
import { unpriced } from './dialect.ts'

/** These search the web, which is billed by the search. */
const SEARCHES = /:online|-search-|deep-research/
const HOUR_CACHE_MULTIPLIER = 2

function withHourCache(tariff: Tariff): Tariff {
  const dearer = ({ input, cacheWrite }: Pick<Tariff, 'input' | 'cacheWrite'>) => ({
    cacheWrite: Math.max(cacheWrite, input * HOUR_CACHE_MULTIPLIER),
  })
  return { ...tariff, ...dearer(tariff), long: tariff.long && { ...tariff.long, ...dearer(tariff.long) } }
}

export function upstreamFor(task: Task, settings: Settings, target: Target): Upstream {
  const provider = providerNamed(task.provider, settings)
  return {
    target,
    termsOf(model, cachesForAnHour) {
      if (SEARCHES.test(model)) throw unpriced(`the model ${model}`)
      const price = model === task.model ? task.price : undefined
      const tariff = tariffFor({ provider: task.provider, model, price }, settings)
      const window = listingFor(provider, model)?.window
      return { tariff: cachesForAnHour ? withHourCache(tariff) : tariff, window }
    },
  }
}
