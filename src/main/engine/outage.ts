// Waits out a provider's failures. All of a run's requests share the outage, and take turns at trying again.
import pLimit from 'p-limit'
import type { Ending } from '../../shared/log/endings.ts'
import type { BodyOf, Cost } from '../../shared/log/events.ts'
import { formatDuration } from '../../shared/text/format.ts'
import {
  type Failures,
  FIRST_CONTACT,
  isCostly,
  noFailures,
  relapseWaitMs,
  waitMsAfter,
} from '../guards/retries.ts'
import type { ModelFailure } from './model.ts'
import type { Ports } from './ports.ts'

/** One request's own account. Others may be answered while it alone goes on failing. */
export interface Trouble {
  hasProviderAnswered(): boolean
  failures?: Failures
  /** How often it has forfeited a reservation, although a probe had just been answered. */
  relapses: number
  /** By the clock's `awakeMs`. */
  notBefore: number
}

interface Spell extends Failures {
  nextTryMs: number
  over: AbortController
}

export type Noted = Pick<BodyOf<'attempt.failed'>, 'retryInMs' | 'outage'> & { ending?: Ending }

export class Outage {
  readonly #ports: Pick<Ports, 'journal' | 'clock' | 'timer' | 'halter'>
  readonly #turn = pLimit(1)
  #spell: Spell | undefined
  #gaveUp: Ending | undefined

  constructor(ports: Pick<Ports, 'journal' | 'clock' | 'timer' | 'halter'>) {
    this.#ports = ports
  }

  /** Makes the attempt at once, or during an outage when it is due. It is told whether it has had to wait its turn. */
  async whenDue<Value>(
    trouble: Trouble,
    attempt: (isRetry: boolean) => Promise<Value>,
  ): Promise<Value | Ending> {
    const { clock, timer, halter } = this.#ports
    const restMs = trouble.notBefore - clock.awakeMs()
    if (restMs > 0) await timer.whileWaiting(() => clock.pause(restMs, halter.signal))
    while (this.#spell) {
      const tried = await timer.whileWaiting(() => this.#turn(() => this.#tryAgain(attempt)))
      if (tried) return tried.value
    }
    return attempt(false)
  }

  /** Nothing if the outage is over first. */
  async #tryAgain<Value>(attempt: (isRetry: boolean) => Promise<Value>) {
    const { clock, halter } = this.#ports
    const spell = this.#spell
    if (!spell) return undefined
    const signal = AbortSignal.any([halter.signal, spell.over.signal])
    // A request that was already in flight may put the time back, or give up.
    while (!signal.aborted && !this.#gaveUp && spell.nextTryMs > clock.awakeMs())
      await clock.pause(spell.nextTryMs - clock.awakeMs(), signal)
    const ending = halter.ending ?? this.#gaveUp
    if (ending) return { value: ending }
    return signal.aborted ? undefined : { value: await attempt(true) }
  }

  /** Whole tries have cost enough, so a probe must be answered before the next. */
  needsProbe({ failures }: Trouble): boolean {
    const { limits } = this.#ports.journal.state
    return [this.#spell, failures].some((one) => one && isCostly(one, limits))
  }

  /** The provider has answered, if only to turn a request away. */
  end(): void {
    this.#spell?.over.abort()
    this.#spell = undefined
  }

  /** Takes a passing failure, and says when to try again or why not. `forfeit` is a whole try's lost reservation. */
  note(trouble: Trouble, failure: ModelFailure, isRetry: boolean, forfeit?: Cost): Noted {
    const { clock, journal } = this.#ports
    const now = clock.awakeMs()
    const isRelapse = forfeit && this.needsProbe(trouble) && isRetry
    const spell = (this.#spell ??= {
      ...noFailures(now, clock.now()),
      nextTryMs: 0,
      over: new AbortController(),
    })
    const own = (trouble.failures ??= noFailures(now, spell.since))
    // Requests that fail together are one try.
    if (isRetry || spell.tries === 0) spell.tries += 1
    own.tries += 1
    if (forfeit) for (const failures of [spell, own]) failures.forfeits.push(forfeit)

    const { sinceMs, since } = own.sinceMs < spell.sinceMs ? own : spell
    const tries = Math.max(spell.tries, own.tries)
    const isProven = trouble.hasProviderAnswered()
    const limitMs = Math.min(journal.state.limits.outageMs, isProven ? Infinity : FIRST_CONTACT.ms)
    const leftMs = sinceMs + limitMs - now
    const outage = { since, tries, givesUpAt: Math.round(clock.now() + leftMs) }
    const { retryAfterMs, message } = failure

    const limit = isProven
      ? `limits.outage (${formatDuration(limitMs)})`
      : 'the wait for a provider that has not answered yet'
    let detail: string | undefined
    if (!isProven && (tries >= FIRST_CONTACT.tries || leftMs <= 0))
      detail = `The provider has not answered once, in ${tries} tries.`
    else if (leftMs <= 0) detail = `The provider was away for all of ${limit}.`
    else if (retryAfterMs && retryAfterMs > leftMs)
      detail = `The API asked for a wait of ${formatDuration(retryAfterMs)}, which would pass ${limit}.`
    if (detail) this.#gaveUp ??= { reason: 'error', detail: `${detail} ${message}` }
    if (this.#gaveUp) return { outage, ending: this.#gaveUp }

    const waitMs = waitMsAfter(now - spell.sinceMs, retryAfterMs, Math.random())
    spell.nextTryMs = Math.max(spell.nextTryMs, now + Math.min(waitMs, leftMs))
    if (isRelapse) trouble.notBefore = now + Math.min(relapseWaitMs(++trouble.relapses), leftMs)
    return { outage, retryInMs: Math.round(Math.max(spell.nextTryMs, trouble.notBefore) - now) }
  }
}
