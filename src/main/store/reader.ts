import type { Ending } from '../../shared/log/endings.ts'
import { EVENT_FORMAT } from '../../shared/log/events.ts'
import { applyEvent, replay } from '../../shared/log/reducer.ts'
import type { RunState } from '../../shared/log/state.ts'
import {
  type Approval,
  type DeskCard,
  type RunCard,
  approvalsLeftBy,
  approvalsOf,
  cardOf,
} from '../../shared/views/summary.ts'
import type { Clock } from '../engine/clock.ts'
import { isStoreFailure } from './database.ts'
import { StoredJournal } from './journal.ts'
import type { Store } from './store.ts'

const INTERRUPTED: Ending = { reason: 'interrupted', detail: 'Its process died before it finished.' }

/** Shows an ending that could not be stored yet. */
export function assumeEnding(state: RunState, ending: Ending): void {
  const { seq, at, workedMs, head } = state
  applyEvent(state, { type: 'run.ended', ...ending, v: EVENT_FORMAT, seq, at, workedMs, hash: head })
}

/** What a feature needs in order to read and keep what is stored. */
export interface Records {
  store: Store
  reader: RunReader
  clock: Clock
}

/** Reads runs from the log, whichever process holds them, and notices those whose process has gone. */
export class RunReader {
  /** The runs whose process this reader found gone. */
  readonly closed = new Set<string>()
  /** The state of each run that is at work in this process, which need not be read back. */
  readonly working = new Map<string, RunState>()
  readonly #store: Store
  readonly #clock: Clock
  /** Runs that were live when last read, so that following one costs only its new events. */
  readonly #followed = new Map<string, RunState>()
  /** What each interrupted run left undecided, so that its log is replayed once and not at every look. */
  readonly #leftWaiting = new Map<string, { seq: number; approvals: Approval[] }>()
  /** The ended run that was read last, since one screen asks several things of it. It is never brought forward. */
  #lastEnded?: RunState
  readonly #onAbandoned: (state: RunState, hadNoEnding: boolean) => void

  /** `onAbandoned` is called in the transaction that closes a run whose process has gone. */
  constructor(store: Store, clock: Clock, onAbandoned: (state: RunState, hadNoEnding: boolean) => void) {
    this.#onAbandoned = onAbandoned
    this.#store = store
    this.#clock = clock
  }

  state(run: string): RunState {
    const own = this.working.get(run)
    if (own) return own
    const state = this.#catchUp(run)
    return state.ending || this.#store.leases.isHeld(run) ? state : this.#closeAbandoned(run)
  }

  /** Newest first. `since` is a revision, and leaves out the ended runs that have not changed after it. */
  cards(since?: number): DeskCard[] {
    return this.#store.runs
      .list(since)
      .map(({ id, card, ...noted }) => ({ ...(card ?? this.#makeCard(id)), ...noted }))
  }

  /** What still waits for a decision, oldest first. An interrupted run's requests do, until it is passed over. */
  approvals(): Approval[] {
    const { leases, runs, mailbox } = this.#store
    const live = leases
      .runs()
      .filter((run) => this.working.has(run) || runs.has(run))
      .flatMap((run) => approvalsOf(this.state(run)))
    const left = runs.interrupted().flatMap((run) => this.#leftBy(run))
    return [...live, ...left]
      .filter(({ id }) => !mailbox.decisionOn(id))
      .toSorted((a, b) => a.askedAt - b.askedAt)
  }

  /** Gives an ending to every run whose process has gone. */
  sweep(): void {
    for (const run of this.#store.leases.abandoned()) this.#tryToClose(run)
  }

  #leftBy(run: string): Approval[] {
    const { runs } = this.#store
    const seq = runs.lastSeq(run)
    let left = this.#leftWaiting.get(run)
    if (left?.seq !== seq) {
      left = { seq, approvals: approvalsLeftBy(this.state(run)) }
      this.#leftWaiting.set(run, left)
    }
    return left.approvals.length > 0 && runs.isPassedOver(run) ? [] : left.approvals
  }

  /** An ended run that nobody holds has lost its card to an upgrade, and would be replayed at every look. */
  #makeCard(run: string): RunCard {
    const { runs, leases } = this.#store
    const card = cardOf(this.state(run))
    try {
      if (card.status === 'ended' && !leases.runs().includes(run)) runs.keepCard(card)
    } catch (error) {
      if (!isStoreFailure(error)) throw error
    }
    return card
  }

  #catchUp(run: string): RunState {
    const { log, runs } = this.#store
    const ended = this.#lastEnded
    if (ended?.start.run === run && log.eventAt(run, runs.lastSeq(run))?.hash === ended.head) return ended
    const known = this.#followed.get(run)
    if (known) for (const event of log.events(run, known.seq)) applyEvent(known, event)
    const state = known ?? replay(log.events(run))
    if (state.ending) {
      this.#followed.delete(run)
      this.#lastEnded = state
    } else this.#followed.set(run, state)
    return state
  }

  #closeAbandoned(run: string): RunState {
    if (this.#tryToClose(run)) return this.#catchUp(run)
    const state = replay(this.#store.log.events(run))
    if (!state.ending) assumeEnding(state, this.#store.unsavedEndings.read(run) ?? INTERRUPTED)
    return state
  }

  /** False if the store cannot be written just now. */
  #tryToClose(run: string): boolean {
    const { db, leases, runs, unsavedEndings } = this.#store
    try {
      db.syncedTransaction(() => {
        if (leases.isHeld(run)) return
        if (runs.has(run)) this.#recordEnding(run)
        leases.forget(run)
      })
      unsavedEndings.forget(run)
      return true
    } catch (error) {
      if (isStoreFailure(error)) return false
      throw error
    }
  }

  #recordEnding(run: string): void {
    const state = replay(this.#store.log.events(run))
    const journal = StoredJournal.atRest(this.#store, state, this.#clock)
    const hadNoEnding = !state.ending
    if (hadNoEnding)
      journal.record({ type: 'run.ended', ...(this.#store.unsavedEndings.read(run) ?? INTERRUPTED) })
    this.#onAbandoned(state, hadNoEnding)
    journal.keepCard()
    this.closed.add(run)
  }
}
