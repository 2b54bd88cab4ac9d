// Caps on money that several runs share.
import { formatUsd } from '../../shared/text/format.ts'
import type { Settings } from '../../shared/task/settings.ts'
import { isScripted } from '../../shared/task/task.ts'
import { SECOND } from '../../shared/text/units.ts'
import { loadSettings } from '../config/settings-file.ts'
import type { Ceilings } from '../engine/ports.ts'
import type { Pot } from '../guards/budget.ts'
import type { Host } from './host.ts'
import type { Job } from './job.ts'

export function ceilingsFor({ store, clock, reader }: Host, job: Job, settings: Settings): Ceilings {
  let cap = settings.daily_usd
  let readAt = clock.now()

  /** A ceiling that is set or lowered at night holds for the runs that are already going. */
  function dailyCap(): number | undefined {
    if (Math.abs(clock.now() - readAt) < SECOND) return cap
    readAt = clock.now()
    try {
      cap = loadSettings(store.home).daily_usd
    } catch {
      // A file that is half edited must not lift the ceiling.
    }
    return cap
  }

  function daily(): Pot[] {
    const usd = isScripted(job.task) ? undefined : dailyCap()
    if (usd === undefined) return []
    const { spent, reserved } = store.spend.dayBefore(clock.now())
    const detail = `The next reply could have passed the daily ceiling of ${formatUsd(usd)} for all runs.`
    return [
      {
        leftUsd: usd - spent,
        heldUsd: reserved,
        ending: { reason: 'spend_limit', detail, sharedCap: 'daily' },
      },
    ]
  }

  return {
    read: () => [...daily(), ...(job.trial?.pot ? [job.trial.pot()] : [])],
    freeAbandoned: () => reader.sweep(),
  }
}
