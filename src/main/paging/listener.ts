// Hears the buttons that a phone presses. A process has one connection to a topic, however many runs it holds.
import { orProblem } from '../../shared/text/errors.ts'
import { DAY, MINUTE, SECOND } from '../../shared/text/units.ts'
import { retryAfterMs } from '../guards/retries.ts'
import type { Records } from '../store/reader.ts'
import { type Topic, resolveTopic, subscribe } from './ntfy.ts'

/** ntfy allows one request in 5 seconds, after a burst of 60. */
const FIRST_WAIT_MS = SECOND
const LONGEST_WAIT_MS = 30 * SECOND
/** ntfy sends a keepalive every 45 seconds. */
const SILENCE_MS = 2 * MINUTE
/** The next request often follows soon, and then needs no new connection. */
const LINGER_MS = 5 * MINUTE

interface Subscription {
  /** The last message that was dealt with. */
  since: string
  wantedAt: number
  heardAt: number
  failures: number
  cut?: AbortController
  cancelRetry?: () => void
}

export class ReplyListener {
  readonly #records: Records
  /** By the address as written. */
  readonly #subscriptions = new Map<string, Subscription>()
  /** A run's id, or null for a console or a service, which listens for every run. */
  readonly #holds = new Set<{ run: string | null }>()
  readonly #reportFailure: (error: unknown) => void

  constructor(records: Records) {
    this.#records = records
    this.#reportFailure = records.store.diagnostics.reporter('Cannot hear replies')
  }

  /** Returns the function that lets go. */
  hold(run: string | null): () => void {
    const hold = { run }
    this.#holds.add(hold)
    return () => {
      this.#holds.delete(hold)
      if (this.#holds.size === 0) for (const written of this.#subscriptions.keys()) this.#drop(written)
    }
  }

  /** Listens wherever buttons are out, and cuts a connection that has gone silent. Never throws. */
  tend(): void {
    const now = this.#records.clock.now()
    try {
      for (const { run, replies, at } of this.#records.store.buttons.topics()) {
        const isWanted = [...this.#holds].some((hold) => (hold.run ? hold.run === run : now - at < DAY))
        if (isWanted) this.#want(replies, now)
      }
    } catch (error) {
      this.#reportFailure(error)
    }
    // By the time of day, so that a connection is not trusted after the machine has slept.
    for (const [written, { wantedAt, heardAt, cut }] of this.#subscriptions) {
      if (now - wantedAt > LINGER_MS) this.#drop(written)
      else if (Math.abs(now - heardAt) > SILENCE_MS) cut?.abort()
    }
  }

  #want(written: string, now: number): void {
    const known = this.#subscriptions.get(written)
    if (known) known.wantedAt = now
    // A process that lacks a variable leaves the topic to the run's own.
    const topic = !known && orProblem(() => resolveTopic(written, 'replies')).value
    if (!topic) return
    const subscription = { since: 'all', wantedAt: now, heardAt: now, failures: 0 }
    this.#subscriptions.set(written, subscription)
    void this.#listen(written, topic, subscription)
  }

  #drop(written: string): void {
    const subscription = this.#subscriptions.get(written)
    this.#subscriptions.delete(written)
    subscription?.cancelRetry?.()
    subscription?.cut?.abort()
  }

  async #listen(written: string, topic: Topic, subscription: Subscription): Promise<void> {
    const { clock } = this.#records
    const isCurrent = (): boolean => this.#subscriptions.get(written) === subscription
    const openedAt = (subscription.heardAt = clock.now())
    subscription.cut = new AbortController()
    const failure = await subscribe(topic, subscription.since, subscription.cut.signal, (line) => {
      subscription.heardAt = clock.now()
      if (line.event !== 'message' || !isCurrent()) return
      this.#obey(line.message.trim())
      subscription.since = line.id
    })
    if (!isCurrent()) return
    this.#reportFailure(failure.error)
    if (subscription.heardAt - openedAt > LONGEST_WAIT_MS) subscription.failures = 0
    const backoff = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** subscription.failures++)
    const asked = Math.min(LINGER_MS, retryAfterMs(failure.retryAfter, clock.now()) ?? 0)
    const again = (): void => void this.#listen(written, topic, subscription)
    subscription.cancelRetry = clock.after(Math.max(backoff, asked), again)
  }

  /** The first decision on a request wins, so a token works once. If the store fails, the reply is read again. */
  #obey(token: string): void {
    const { buttons, mailbox } = this.#records.store
    const button = buttons.find(token)
    if (button && !mailbox.decisionOn(button.request))
      mailbox.decide(button.run, button.request, button.decision)
  }
}
