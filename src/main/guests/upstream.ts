// Prices whatever model a guest names, on the task's provider.
import type { Settings } from '../../shared/task/settings.ts'
import type { Task } from '../../shared/task/task.ts'
import { listingFor, tariffFor } from '../models/prices.ts'
import type { Target } from '../models/protocol.ts'
import { providerNamed } from '../models/providers.ts'
import type { Upstream } from './desk.ts'
import { unpriced } from './dialect.ts'

/** These search the web, which is billed by the search. */
const SEARCHES = /:online|-search-|deep-research/

export function upstreamFor(task: Task, settings: Settings, target: Target): Upstream {
  const provider = providerNamed(task.provider, settings)
  return {
    target,
    termsOf(model) {
      if (SEARCHES.test(model)) throw unpriced(`the model ${model}`)
      const price = model === task.model ? task.price : undefined
      const tariff = tariffFor({ provider: task.provider, model, price }, settings)
      return { tariff, window: listingFor(provider, model)?.window }
    },
  }
}
