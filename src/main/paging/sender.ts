// Takes pages from the outbox to their webhooks. Every process has one, and any of them may send any page.
import type { Decision } from '../../shared/log/events.ts'
import type { Approval } from '../../shared/views/summary.ts'
import { Refusal, orProblem } from '../../shared/text/errors.ts'
import { formatDuration } from '../../shared/text/format.ts'
import { DAY, MINUTE, SECOND } from '../../shared/text/units.ts'
import { retryAfterMs } from '../guards/retries.ts'
import type { QueuedPage } from '../store/outbox.ts'
import type { ReplyListener } from './listener.ts'
import { type Message, type Topic, publish } from './ntfy.ts'
import { type Phone, phoneFor, wayToTopics } from './phone.ts'
import { outcomeMessages, requestMessages } from './phone-wording.ts'
import { ANSWER_WAIT_MS, type Failure, post, resolveAddress } from './webhook.ts'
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

async function publishAll(topic: Topic, messages: Message[]): Promise<Failure | null> {
  for (const message of messages) {
    const failure = await publish(topic, message)
    if (failure) return failure
  }
  return null
}

export interface Paging extends Records {
  pageSender: PageSender
  replyListener: ReplyListener
}

export class PageSender {
  readonly #records: Records
  /** A run's pages go one at a time, so that they arrive in order. */
  readonly #inTurn = turnsByKey()
  /** The tries that have been started, by page. */
  readonly #tries = new Map<number, { run: string | null; done: Promise<void> }>()
  readonly #reportFailure: (error: unknown) => void

  constructor(records: Records) {
    this.#reportFailure = records.store.diagnostics.reporter('Cannot use the outbox of pages')
    this.#records = records
  }

  /** Starts on every page that is due and wanted. Never throws. */
  sendDue(isWanted: (page: QueuedPage) => boolean = () => true): void {
    const { store, clock } = this.#records
    try {
      for (const page of store.pages.due(clock.now())) if (isWanted(page)) this.send(page)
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

  /** Voids a request's buttons, and has one try at telling the phone why. Null is a run that ended first. */
  withdrawButtons(request: Approval, decision: Decision | null): Promise<void> {
    return this.#inTurn(request.run, async () => {
      if (!this.#records.store.buttons.withdraw(request.id)) return
      const phone = this.#destination({ run: request.run, request: request.id }).phone
      if (phone) await publishAll(phone.pages, outcomeMessages(request, decision))
    }).catch(this.#reportFailure)
  }

  /** Waits for the tries that have been started, for one run or for all. */
  async idle(run?: string | null): Promise<void> {
    await Promise.all(
      [...this.#tries.values()].flatMap((one) => (run === undefined || one.run === run ? [one.done] : [])),
    )
  }

  async #try(page: QueuedPage): Promise<void> {
    const { store, reader, clock } = this.#records
    const { pages } = store
    const now = clock.now()
    const waiting = page.request ? reader.approvals().filter(({ run }) => run === page.run) : []
    const request = waiting.find(({ id }) => id === page.request)
    if (page.request && !request) return pages.close(page)

    const { value: to, problem } = orProblem(() => this.#destination(page))
    if (!to) {
      // It stays due, for a process that has the variable or for when the settings are mended.
      if (problem && page.error !== problem) pages.passOver(page, problem, now)
      return
    }
    if (!pages.claim(page, now, now + CLAIM_MS)) return
    const late = now - page.at >= MINUTE ? `\nThis page is ${formatDuration(now - page.at)} late.` : ''
    const { phone } = to
    // The settings can have gained `replies` since the run was checked.
    const hasButtons = request && phone && !wayToTopics(reader.state(request.run).start.task, phone)
    const failure = await (hasButtons
      ? this.#offer(phone, request, waiting.length - 1)
      : post(to.url, { ...page, text: page.text + late }))
    if (failure) pages.fail(page, failure.error, nextTryAt(page, clock.now(), failure.retryAfter))
    else pages.close(page)
  }

  /** The buttons are kept first, and also after a failure: a page can arrive though its answer is lost. */
  #offer({ pages, replies, written }: Phone, request: Approval, others: number): Promise<Failure | null> {
    const { store, clock } = this.#records
    const { messages, offers } = requestMessages(request, others, replies)
    const kept = { run: request.run, request: request.id, replies: written, at: clock.now() }
    store.db.syncedTransaction(() => {
      for (const { token, decision } of offers) store.buttons.add(token, { ...kept, decision })
    })
    return publishAll(pages, messages)
  }

  /** Throws a Refusal that says why this process has no address for it. */
  #destination({ run, webhook, request }: Pick<QueuedPage, 'run' | 'webhook' | 'request'>) {
    const { pages, home } = this.#records.store
    const own = (run ? pages.routeOf(run)?.notify : { webhook }) ?? {}
    const { settings, problem } = readableSettings(home)
    // A message about a file may quote its lines.
    if (!own.webhook && problem)
      throw new Refusal('settings.yaml cannot be read. `nightdesk doctor` says why.')
    const written = own.webhook ?? settings.notify.webhook
    if (!written) throw new Refusal('notify.webhook is no longer set.')
    return { url: resolveAddress(written, 'webhook'), phone: request ? phoneFor(own, settings.notify) : null }
  }
}
