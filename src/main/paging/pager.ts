// Raises a live run's pages. Nothing that goes wrong here may end the run.
import { DEFAULT_AFTER_STEPS, type Notify } from '../../shared/task/task.ts'
import { approvalsOf } from '../../shared/views/summary.ts'
import { MINUTE } from '../../shared/text/units.ts'
import type { StoredJournal } from '../store/journal.ts'
import type { Page, Route } from '../store/outbox.ts'
import { startRounds } from './rounds.ts'
import { notifyValue, queuePage, routeFor } from './routes.ts'
import { post, resolveAddress } from './webhook.ts'
import { approvalPage, endingPage, longRunPage } from './wording.ts'
import type { Paging } from './sender.ts'

const APPROVAL_GAP_MS = MINUTE
/** While an earlier page is still unanswered, another adds little. */
const UNANSWERED_GAP_MS = 15 * MINUTE

export class Pager {
  readonly #paging: Paging
  readonly #journal: StoredJournal
  readonly #route: Route
  readonly #afterSteps: number
  /** A person has just looked at a run that is resumed or forked, so its count starts here. */
  readonly #firstStep: number
  readonly #stopRounds: (() => Promise<void>) | undefined
  readonly #reportFailure: (error: unknown) => void
  #pagedStretch = -1
  #pagedApprovals = { ids: new Set<string>(), at: -Infinity }
  #cancelApprovalCheck: (() => void) | undefined

  constructor(paging: Paging, journal: StoredJournal, notify: Notify, quiet: boolean) {
    const { store } = paging
    const { state } = journal
    this.#paging = paging
    this.#journal = journal
    this.#reportFailure = store.diagnostics.reporter('Paging failed')
    this.#route = routeFor(store, state, notify, quiet)
    this.#firstStep = state.steps.length
    this.#afterSteps =
      this.#safely(() => notifyValue(store.home, this.#route.notify, 'after_steps')) ?? DEFAULT_AFTER_STEPS
    this.#safely(() => store.pages.openRoute(state.start.run, this.#route))
    if (quiet) return

    this.#stopRounds = startRounds(paging, this.#route.notify)
    journal.onEvent(({ type }) => {
      if (type === 'approval.requested') this.#checkApprovals()
      if (type === 'attempt.started') this.#checkLength()
    })
    this.#checkApprovals()
  }

  /** Waits for a first try at each page. An ending that the store would not take is posted from memory. */
  async finish(isEndingQueued: boolean): Promise<void> {
    const { pageSender } = this.#paging
    this.#cancelApprovalCheck?.()
    if (!this.#stopRounds) return
    const roundsStopped = this.#stopRounds()
    if (isEndingQueued) pageSender.sendDue()
    else await this.#postEnding().catch(this.#reportFailure)
    await Promise.all([roundsStopped, pageSender.idle(this.#journal.state.start.run)])
  }

  async #postEnding(): Promise<void> {
    const page = endingPage(this.#journal.state)
    const written = notifyValue(this.#paging.store.home, this.#route.notify, 'webhook')
    const failure = page && written && (await post(resolveAddress(written, 'webhook'), page))
    if (failure) this.#reportFailure(failure.error)
  }

  #checkLength(): void {
    const { state } = this.#journal
    const stretch = Math.max(this.#firstStep, state.ledger?.lastFinishedStep ?? 0)
    const steps = state.steps.length - stretch
    if (steps < this.#afterSteps || stretch === this.#pagedStretch) return
    if (this.#raise(() => longRunPage(state, steps))) this.#pagedStretch = stretch
  }

  #checkApprovals(): void {
    const { clock } = this.#paging
    const { state } = this.#journal
    const { ids, at } = this.#pagedApprovals
    const waiting = approvalsOf(state)
    const unpaged = waiting.find(({ id }) => !ids.has(id))
    this.#cancelApprovalCheck?.()
    if (!unpaged) return
    const gapMs = waiting.some(({ id }) => ids.has(id)) ? UNANSWERED_GAP_MS : APPROVAL_GAP_MS
    const leftMs = at + gapMs - clock.awakeMs()
    if (leftMs <= 0 && this.#raise(() => approvalPage(state, unpaged, waiting.length - 1))) {
      this.#pagedApprovals = { ids: new Set(waiting.map(({ id }) => id)), at: clock.awakeMs() }
      return
    }
    const waitMs = leftMs > 0 ? Math.min(leftMs, APPROVAL_GAP_MS) : APPROVAL_GAP_MS
    this.#cancelApprovalCheck = clock.after(waitMs, () => this.#checkApprovals())
  }

  /** False if it could not be queued. */
  #raise(write: () => Page): boolean {
    const { store, clock, pageSender } = this.#paging
    const isQueued = this.#safely(() => {
      queuePage(store, this.#route, write(), clock.now())
      return true
    })
    pageSender.sendDue()
    return isQueued ?? false
  }

  #safely<Result>(work: () => Result): Result | undefined {
    try {
      return work()
    } catch (error) {
      this.#reportFailure(error)
      return undefined
    }
  }
}
