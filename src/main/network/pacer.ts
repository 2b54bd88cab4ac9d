// When the next request may go: an entry's spacing and cap, and a server's wish to be left alone.
import { formatDuration, plural } from '../../shared/text/format.ts'
import { MINUTE } from '../../shared/text/units.ts'
import { ToolFailure, type RunContext } from '../engine/tool.ts'
import type { Site } from './sites.ts'

/** What is left of one call's `tool_time`. Spacing is not charged to it, or a slow entry could never be used. */
export interface Allowance {
  leftMs: number
}

export class Pacer {
  readonly #quietUntil = new Map<string, number>()
  readonly #connectedAt = new Map<Site, number>()

  /** After a `Retry-After`, which speaks for the whole server. */
  keepQuiet({ base }: Site, until: number): void {
    this.#quietUntil.set(base.origin, Math.max(until, this.#quietUntil.get(base.origin) ?? 0))
  }

  /** A request that was slow to connect would otherwise arrive close before the next. */
  connected(site: Site, at: number): void {
    this.#connectedAt.set(site, at)
  }

  /** Waits for a turn and counts the request. Nothing is awaited between the last look and the count. */
  async takeTurn(site: Site, context: RunContext, allowance: Allowance): Promise<void> {
    const { clock, signal } = context
    const { url, per_minute: perMinute, max_requests: maxRequests } = site.entry
    const gapMs = MINUTE / perMinute
    let waitedOut: string | undefined
    for (;;) {
      signal.throwIfAborted()
      const { requests, lastAt } = context.trafficTo(url)
      if (requests >= maxRequests) {
        throw new ToolFailure(
          `This run has used its ${plural(maxRequests, 'request')} to ${url} (max_requests). No more can be sent there.`,
        )
      }
      const quietMs = (this.#quietUntil.get(site.base.origin) ?? 0) - clock.now()
      if (quietMs > 0) {
        if (quietMs >= allowance.leftMs) {
          throw new ToolFailure(
            `${site.base.origin} asked for no requests for another ${formatDuration(quietMs)} (Retry-After), which is longer than a call may wait.`,
          )
        }
        allowance.leftMs -= quietMs
        await clock.pause(quietMs, signal)
        continue
      }
      const latest = Math.max(lastAt, this.#connectedAt.get(site) ?? 0)
      // One gap is enough, even if the time of day has been set back since.
      const waitMs = Math.min(gapMs, latest + gapMs - clock.now())
      const previous = `${requests} at ${latest}`
      if (requests === 0 || waitMs <= 0 || waitedOut === previous) return context.countRequest(url)
      await clock.pause(Math.ceil(waitMs), signal)
      waitedOut = previous
    }
  }
}
