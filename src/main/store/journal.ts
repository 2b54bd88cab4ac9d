import { type BodyOf, type EventBody, type RunEvent, draftReplacedBy } from '../../shared/log/events.ts'
import { applyEvent, replay } from '../../shared/log/reducer.ts'
import type { RunState } from '../../shared/log/state.ts'
import { cardOf } from '../../shared/views/summary.ts'
import { isScripted } from '../../shared/task/task.ts'
import type { Clock } from '../engine/clock.ts'
import type { Journal } from '../engine/ports.ts'
import { untriedNames } from '../workspace/time-limit.ts'
import type { Store } from './store.ts'

export type Timestamp = () => { at: number; workedMs: number }

/** An effect follows these, or a person relies on them, so they must survive a power cut. */
const SYNCED = new Set<EventBody['type']>([
  'attempt.started',
  'call.started',
  'background.started',
  'guest.started',
  'checks.started',
  'request.sent',
  'restore.started',
  'setup.started',
  'staging.applied',
  'approval.requested',
  'run.ended',
])

/** The writing end of one run's log. Its state only ever holds what has been committed. */
export class StoredJournal implements Journal {
  readonly state: RunState
  readonly #store: Store
  readonly #timestamp: Timestamp
  readonly #listeners = new Set<(event: RunEvent) => void>()

  static start(store: Store, start: BodyOf<'run.started'>, timestamp: Timestamp): StoredJournal {
    const event = store.log.append(start.run, { seq: 0, head: '' }, start, timestamp())
    return new StoredJournal(store, replay([event]), timestamp)
  }

  /** For a run that is not at work, so its working time stands still. */
  static atRest(store: Store, state: RunState, clock: Clock): StoredJournal {
    return new StoredJournal(store, state, () => ({ at: clock.now(), workedMs: state.workedMs }))
  }

  constructor(store: Store, state: RunState, timestamp: Timestamp) {
    this.#store = store
    this.state = state
    this.#timestamp = timestamp
  }

  record(given: EventBody): void {
    const { db } = this.#store
    const body = this.#withNamesTried(given)
    const write = (): RunEvent => this.#write(body)
    this.#apply(SYNCED.has(body.type) ? db.syncedTransaction(write) : db.transaction(write))
  }

  recordExclusively(decide: () => EventBody | undefined): void {
    const event = this.#store.db.syncedTransaction(() => {
      const body = decide()
      return body && this.#write(body)
    })
    if (event) this.#apply(event)
  }

  #withNamesTried(body: EventBody): EventBody {
    if (body.type !== 'files.changed') return body
    const paths = body.changes.flatMap(({ path, after }) => (after ? [path] : []))
    const untried = untriedNames(this.state.ledger?.pattern, paths)
    return untried.length > 0 ? { ...body, untried } : body
  }

  #apply(event: RunEvent): void {
    applyEvent(this.state, event)
    for (const listener of this.#listeners) listener(event)
  }

  /** Takes over another run's events, with their own times. They cost nothing a second time. */
  copy(events: Iterable<RunEvent>): void {
    const { log } = this.#store
    for (const { v: _v, seq: _seq, hash: _hash, at, workedMs, ...body } of events) {
      applyEvent(this.state, log.append(this.state.start.run, this.state, body, { at, workedMs }))
    }
  }

  /** Saves readers from replaying a run that has ended. Call it while still holding the lease. */
  keepCard(): void {
    if (this.state.ending) this.#store.runs.keepCard(cardOf(this.state))
  }

  onEvent(listener: (event: RunEvent) => void): void {
    this.#listeners.add(listener)
  }

  #write(body: EventBody): RunEvent {
    const { log, spend, mailbox } = this.#store
    const { run, task } = this.state.start
    const event = log.append(run, this.state, body, this.#timestamp())
    if (!isScripted(task)) spend.follow(run, event)
    const loop = draftReplacedBy(event)
    if (event.type === 'run.ended') mailbox.clearDrafts(run, null)
    else if (loop !== undefined) mailbox.clearDrafts(run, loop)
    return event
  }
}
