// Takes pages from the outbox to their webhooks. Every process has one, and any of them may send any page.
import { orProblem } from '../../shared/text/errors.ts'
import { formatDuration } from '../../shared/text/format.ts'
import { DAY, MINUTE, SECOND } from '../../shared/text/units.ts'
import type { Clock } from '../engine/clock.ts'
import { retryAfterMs } from '../guards/retries.ts'
import type { QueuedPage } from '../store/outbox.ts'
import type { Store } from '../store/store.ts'
import { ANSWER_WAIT_MS, post, resolveAddress } from './webhook.ts'
import { readableSettings } from '../config/settings-file.ts'
import { turnsByKey } from '../workspace/turns.ts'
import type { Records } from '../store/reader.ts'

const FIRST_WAIT_MS = 2 * SECOND
const LONGEST_WAIT_MS = 10 * MINUTE
const GIVE_UP_MS = DAY
/** After this, a page whose sender died is free again. */
const CLAIM_MS = 3 * ANSWER_WAIT_MS

function nextTryAt({ at, tries }: QueuedPage, now: number, retryAfter?: string): number | null {
  if (now - at >= GIVE_UP_MS) return null
  const backoff = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** tries)
  return now + Math.max(backoff, Math.min(GIVE_UP_MS, retryAfterMs(retryAfter, now) ?? 0))
}

export interface Paging extends Records {
  pageSender: PageSender
}

export class PageSender {
  readonly #store: Store
  readonly #clock: Clock
  /** A run's pages go one at a time, so that they arrive in order. */
  readonly #inTurn = turnsByKey()
  /** The tries that have been started, by page. */
  readonly #tries = new Map<number, { run: string | null; done: Promise<void> }>()
  readonly #reportFailure: (error: unknown) => void

  constructor(store: Store, clock: Clock) {
    this.#reportFailure = store.diagnostics.reporter('Cannot use the outbox of pages')
    this.#store = store
    this.#clock = clock
  }

  /** Starts on every page that is due and wanted. Never throws. */
  sendDue(isWanted: (page: QueuedPage) => boolean = () => true): void {
    try {
      for (const page of this.#store.pages.due(this.#clock.now())) if (isWanted(page)) this.send(page)
    } catch (error) {
      this.#reportFailure(error)
    }
  }

  send(page: QueuedPage): void {
    const { id, run } = page
    if (this.#tries.has(id)) return
    const done = this.#inTurn(run ?? '', () => this.#try(page))
      .catch(this.#reportFailure)
      .finally(() => this.#tries.delete(id))
    this.#tries.set(id, { run, done })
  }

  /** Waits for the tries that have been started, for one run or for all. */
  async idle(run?: string | null): Promise<void> {
    await Promise.all(
      [...this.#tries.values()].flatMap((one) => (run === undefined || one.run === run ? [one.done] : [])),
    )
  }

  async #try(page: QueuedPage): Promise<void> {
    const { pages } = this.#store
    const now = this.#clock.now()
    const claim = (): boolean => pages.claim(page, now, now + CLAIM_MS)
    const url = this.#webhookOf(page)
    if (typeof url === 'string') {
      // It stays due, for a process that has the variable or for when the settings are mended.
      if (page.error !== url && claim()) pages.fail(page, url, now)
      return
    }
    if (!claim()) return
    const late = now - page.at >= MINUTE ? `\nThis page is ${formatDuration(now - page.at)} late.` : ''
    const failure = await post(url, { ...page, text: page.text + late })
    if (failure) pages.fail(page, failure.error, nextTryAt(page, this.#clock.now(), failure.retryAfter))
    else pages.close(page)
  }

  /** The address, or why this process has none. */
  #webhookOf({ run, webhook }: QueuedPage): URL | string {
    const own = run ? this.#store.pages.routeOf(run)?.notify.webhook : webhook
    const { settings, problem } = readableSettings(this.#store.home)
    // A message about a file may quote its lines.
    if (!own && problem) return 'settings.yaml cannot be read. `nightdesk doctor` says why.'
    const written = own ?? settings.notify.webhook
    const address = orProblem(() => (written ? resolveAddress(written, 'webhook') : undefined))
    return address.value ?? address.problem ?? 'notify.webhook is no longer set.'
  }
}
