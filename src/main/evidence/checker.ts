// Checks a live run's values beside its loop, which never waits for a scan to be read.
import { setImmediate } from 'node:timers/promises'
import pLimit from 'p-limit'
import type { Ending } from '../../shared/log/endings.ts'
import type { EventOf } from '../../shared/log/events.ts'
import type { Item } from '../../shared/log/ledger.ts'
import type { Round, ValueCheck } from '../../shared/log/values.ts'
import { plural } from '../../shared/text/format.ts'
import { valuesOf } from '../../shared/views/item-values.ts'
import type { Evidence } from '../engine/ports.ts'
import type { StoredJournal } from '../store/journal.ts'
import type { Store } from '../store/store.ts'
import type { Claim } from './claims.ts'
import { type Paper, openPaper } from './paper.ts'
import type { SourceTracer } from './source-tracer.ts'
import { tracerFor } from './stored-run.ts'
import { type Open, type Verdict, judge, unchecked } from './verdicts.ts'

/** Of one item. The doubtful ones come first. */
const MAX_RECORDED_VALUES = 100
const KEPT_PAPERS = 50
/** OCR reads one page at a time, so more would only hold their files in memory. */
const AT_ONCE = 4
const NOT_YET = 'Its check had not finished. Resuming the run finishes it.'

export class ValueChecker implements Evidence {
  readonly #store: Store
  readonly #journal: StoredJournal
  readonly #onFailure: (error: unknown) => void
  readonly #tracer: SourceTracer
  readonly #over = new AbortController()
  readonly #inTurn = pLimit(AT_ONCE)
  readonly #papers = new Map<string, Promise<Paper>>()
  /** By whose they are: an item's, or a call's. A later claim takes the place of an earlier one. */
  readonly #pending = new Map<Item | Claim, Claim>()
  readonly #tasks = new Set<Promise<void>>()
  /** Why the values of each call have gone unchecked. An item keeps its own. */
  readonly #gaps = new Map<Claim, string[]>()
  #seq = 0

  constructor(store: Store, journal: StoredJournal, onFailure: (error: unknown) => void) {
    this.#store = store
    this.#journal = journal
    this.#onFailure = onFailure
    this.#tracer = tracerFor(store, journal.state.start.run)
    const soon = (work: () => void): void => this.#start(Promise.resolve().then(work))
    // Without items it catches up only for a call that writes values, so any other run pays nothing.
    journal.onEvent((event) => {
      if (event.type !== 'call.finished') return
      if (journal.state.ledger || this.#tracer.hasClaims) soon(() => this.#takeClaims())
      if (journal.state.ledger && event.pictures?.length) soon(() => this.#readAhead(event))
    })
    if (journal.state.steps.length > 0) soon(() => this.#takeClaims((claim) => this.#isSettled(claim)))
  }

  unsupportedIn(loop: string | undefined, call: number): string[] {
    this.#catchUp()
    const traced = this.#tracer.trace(loop, call)
    return [...new Set(traced.flatMap(({ text, from, claim }) => (from || claim ? [] : [text])))]
  }

  /** Waits for the checks under way, unless it is told to `stop`, and has the ending say what was not checked. */
  async finish(ending: Ending, stop: AbortSignal): Promise<Ending> {
    const leave = (): void => this.#over.abort()
    if (stop.aborted) leave()
    stop.addEventListener('abort', leave)
    // Scans that were read ahead, and from which nothing was taken, are not waited for.
    while (this.#tasks.size > 0) await Promise.all(this.#tasks)
    leave()
    const values = this.#journal.state.ledger?.items.flatMap(valuesOf) ?? []
    const whys = [
      ...values.flatMap(({ state, why = NOT_YET }) => (state === 'not_checked' ? [why] : [])),
      ...[...this.#gaps.values()].flat(),
    ]
    const [commonest] = [...Map.groupBy(whys, (why) => why).values()].toSorted((a, b) => b.length - a.length)
    if (!commonest) return ending
    const lead = commonest.length === whys.length ? '' : ` For ${plural(commonest.length, 'value')}:`
    const count = `${plural(whys.length, 'value was', 'values were')} not checked.`
    return { ...ending, detail: `${ending.detail} ${count}${lead} ${commonest[0]}` }
  }

  #catchUp(): void {
    for (const event of this.#store.log.events(this.#journal.state.start.run, this.#seq)) {
      this.#tracer.follow(event)
      this.#seq = event.seq
    }
  }

  #start(work: Promise<void>): void {
    const task = work.catch((error: unknown) => this.#fail(error)).finally(() => this.#tasks.delete(task))
    this.#tasks.add(task)
  }

  #fail(error: unknown): void {
    if (!this.#over.signal.aborted) this.#onFailure(error)
  }

  #readAhead({ shown = [] }: EventOf<'call.finished'>): void {
    for (const { path } of shown) {
      const hash = this.#tracer.contentOfItemAt(path)
      if (hash) this.#opener(path)(hash).catch((error: unknown) => this.#fail(error))
    }
  }

  #lastRoundOf({ item }: Claim): Round | undefined {
    return item && this.#journal.state.ledger?.byName.get(item.name)?.rounds?.at(-1)
  }

  /** An earlier process has seen its check through. */
  #isSettled(claim: Claim): boolean {
    const last = this.#lastRoundOf(claim)
    return last?.ofStep === claim.step && last.values.every(({ state }) => state !== 'not_checked')
  }

  #takeClaims(isSettled?: (claim: Claim) => boolean): void {
    this.#catchUp()
    for (const claim of this.#tracer.takeClaims()) {
      if (isSettled?.(claim)) continue
      this.#pending.set(claim.item ?? claim, claim)
      this.#start(this.#check(claim))
      // If it takes a while, a crash must not leave an earlier verdict standing for new values, or none at all.
      this.#start(setImmediate().then(() => this.#recordAsPending(claim)))
    }
  }

  async #check(claim: Claim): Promise<void> {
    const owner = claim.item ?? claim
    const verdicts = await judge(claim, this.#opener(claim.item?.name ?? 'the picture'))
    if (this.#pending.get(owner) !== claim) return
    this.#pending.delete(owner)
    this.#noteGaps(claim, verdicts)
    this.#record(claim, verdicts)
  }

  #recordAsPending(claim: Claim): void {
    if (this.#pending.get(claim.item ?? claim) !== claim) return
    const verdicts = unchecked(claim, NOT_YET)
    this.#noteGaps(claim, verdicts)
    if (claim.item && this.#lastRoundOf(claim)?.ofStep !== claim.step) this.#record(claim, verdicts)
  }

  #noteGaps(claim: Claim, verdicts: Verdict[]): void {
    if (claim.item) return
    const gaps = verdicts.flatMap(({ value, why }) => (why ? [[value.text, why] as const] : []))
    this.#gaps.set(claim, [...new Map(gaps).values()])
  }

  #opener(name: string): Open {
    const { signal } = this.#over
    return (hash, look = 'first') => {
      const key = `${look} ${hash}`
      const paper =
        this.#papers.get(key) ??
        this.#inTurn(() => {
          signal.throwIfAborted()
          return openPaper(this.#store, { name, hash }, { signal, look })
        })
      this.#papers.set(key, paper)
      const [oldest = ''] = this.#papers.keys()
      if (this.#papers.size > KEPT_PAPERS) this.#papers.delete(oldest)
      return paper
    }
  }

  #record(claim: Claim, verdicts: Verdict[]): void {
    const { item, step, call } = claim
    const isDoubted = ({ state }: Verdict): boolean => state === 'not_found'
    const chosen =
      verdicts.length > MAX_RECORDED_VALUES
        ? verdicts
            .toSorted((a, b) => Number(isDoubted(b)) - Number(isDoubted(a)))
            .slice(0, MAX_RECORDED_VALUES)
        : verdicts
    const values = chosen.map(({ value, state, why }): ValueCheck => {
      const { field, text, path } = value
      return { field, text, state, why, step: value.step, path }
    })
    const last = this.#lastRoundOf(claim)
    const isKnown = last?.ofStep === step && JSON.stringify(last.values) === JSON.stringify(values)
    if (!isKnown && (last || values.length > 0))
      this.#journal.record({ type: 'values.checked', item: item?.name, ofStep: step, ofCall: call, values })
  }
}
