// Raises a live run's pages. Nothing that goes wrong here may end the run.
import { DEFAULT_AFTER_STEPS, type Notify } from '../../shared/task/task.ts'
import type { Decision } from '../../shared/log/events.ts'
import { type Approval, approvalsOf } from '../../shared/views/summary.ts'
import { MINUTE } from '../../shared/text/units.ts'
import type { StoredJournal } from '../store/journal.ts'
import type { Page, Route } from '../store/outbox.ts'
import { RequestPacing } from './request-pacing.ts'
import { startRounds } from './rounds.ts'
import { notifyValue, queuePage, routeFor } from './routes.ts'
import { post, resolveAddress } from './webhook.ts'
import { approvalPage, endingPage, longRunPage } from './wording.ts'
import type { Paging } from './sender.ts'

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
  readonly #pacing = new RequestPacing()
  /** The requests that have not been decided, by id. */
  readonly #open = new Map<string, Approval>()
  /** A run's messages go in turn, so the last stands for all. */
  #withdrawing: Promise<void> | undefined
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

    this.#stopRounds = startRounds(paging, { run: state.start.run, notify: this.#route.notify })
    journal.onEvent((event) => {
      if (event.type === 'approval.requested') this.#checkApprovals()
      if (event.type === 'approval.decided') this.#onDecided(event.id, event.decision)
      if (event.type === 'attempt.started') this.#checkLength()
    })
    this.#checkApprovals()
  }

  /** Waits for a first try at each page. An ending that the store would not take is posted from memory. */
  async finish(isEndingQueued: boolean): Promise<void> {
    const { pageSender } = this.#paging
    this.#cancelApprovalCheck?.()
    if (!this.#stopRounds) return
    const roundsStopped = this.#stopRounds()
    // What is pressed while an interrupted run is away counts when it is resumed.
    if (this.#journal.state.ending?.reason !== 'interrupted')
      for (const request of this.#open.values()) this.#withdrawing = pageSender.withdrawButtons(request, null)
    if (isEndingQueued) pageSender.sendDue()
    else await this.#postEnding().catch(this.#reportFailure)
    await Promise.all([roundsStopped, this.#withdrawing, pageSender.idle(this.#journal.state.start.run)])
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

  #onDecided(id: string, decision: Decision): void {
    const request = this.#open.get(id)
    this.#open.delete(id)
    if (request) this.#withdrawing = this.#paging.pageSender.withdrawButtons(request, decision)
    this.#pacing.decided(id, decision)
    this.#checkApprovals()
  }

  #checkApprovals(): void {
    const { clock } = this.#paging
    const { state } = this.#journal
    const waiting = approvalsOf(state)
    const ids = waiting.map(({ id }) => id)
    for (const request of waiting) this.#open.set(request.id, request)
    this.#cancelApprovalCheck?.()
    for (;;) {
      const next = this.#pacing.next(ids, clock.awakeMs())
      if (next === undefined) return
      const request = waiting.find(({ id }) => id === next)
      if (!request || !this.#raise(() => approvalPage(state, request, waiting.length - 1))) {
        const waitMs = typeof next === 'number' ? next : MINUTE
        this.#cancelApprovalCheck = clock.after(waitMs, () => this.#checkApprovals())
        return
      }
      this.#pacing.paged(request.id, ids, clock.awakeMs())
    }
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
