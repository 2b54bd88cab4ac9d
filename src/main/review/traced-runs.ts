// The evidence for any step of the runs that were last looked at, from one reading of each log.
import type { RunEvent } from '../../shared/log/events.ts'
import type { WrittenValue } from '../../shared/views/evidence.ts'
import type { Traced, SourceTracer } from '../evidence/source-tracer.ts'
import type { Store } from '../store/store.ts'
import { Pace } from '../workspace/pace.ts'
import { tracerFor } from '../evidence/stored-run.ts'

/** Of one call. */
export const MAX_SHOWN_VALUES = 500
const KEPT_RUNS = 2
/** Past this many in a run, the earliest steps' values are let go, and asking for them reads the log again. */
const KEPT_VALUES = 200_000

class TracedRun {
  /** The latest step whose values were let go. */
  #forgotten = 0
  readonly #store: Store
  readonly #run: string
  readonly #tracer: SourceTracer
  readonly #byStep = new Map<number, Traced[]>()
  /** Each loop's latest step, which may have more to write. */
  readonly #open = new Map<string | undefined, number>()
  #latestStep = 0
  #seq = 0
  #room: number

  constructor(store: Store, run: string, room: number) {
    this.#store = store
    this.#run = run
    this.#room = room
    this.#tracer = tracerFor(store, run)
  }

  /** Several may be under way at once, since each goes on from wherever the reading has got to. */
  async valuesIn(step: number): Promise<WrittenValue[] | undefined> {
    const pace = new Pace(new AbortController().signal)
    while (this.#readTowards(step, pace)) await pace.rest()
    if (step <= this.#forgotten && !this.#byStep.has(step)) return undefined
    return (this.#byStep.get(step) ?? []).map((value) => {
      const { call, path, inName, text } = value
      return { call, path, inName, text, source: this.#tracer.sourceOf(value) }
    })
  }

  /** True if it stopped for a rest. */
  #readTowards(step: number, pace: Pace): boolean {
    const isOver = (): boolean => step <= this.#latestStep && ![...this.#open.values()].includes(step)
    if (isOver()) return false
    for (const event of this.#store.log.events(this.#run, this.#seq)) {
      this.#follow(event)
      this.#makeRoom(step)
      if (isOver()) return false
      if (pace.isDue()) return true
    }
    return false
  }

  #follow(event: RunEvent): void {
    if (event.type === 'reply.received') this.#open.set(event.loop, (this.#latestStep = event.step))
    if (event.type === 'loop.ended') this.#open.delete(event.loop)
    if (event.type === 'call.finished') {
      const values = this.#tracer
        .trace(event.loop, event.call)
        .toSorted((a, b) => Number(!!a.from) - Number(!!b.from))
        .slice(0, MAX_SHOWN_VALUES)
      if (values.length > 0)
        this.#byStep.set(event.step, [...(this.#byStep.get(event.step) ?? []), ...values])
      this.#room -= values.length
    }
    this.#tracer.follow(event)
    this.#seq = event.seq
  }

  #makeRoom(wanted: number): void {
    if (this.#room >= 0) return
    const open = new Set(this.#open.values())
    for (const [step, { length }] of this.#byStep) {
      if (step === wanted || open.has(step)) continue
      this.#byStep.delete(step)
      this.#forgotten = Math.max(this.#forgotten, step)
      if ((this.#room += length) >= 0) return
    }
  }
}

export class TracedRuns {
  readonly #store: Store
  readonly #room: number
  /** The one last looked at comes last. */
  readonly #runs = new Map<string, TracedRun>()

  constructor(store: Store, room = KEPT_VALUES) {
    this.#store = store
    this.#room = room
  }

  /** What a step wrote, each value beside where it was read. Those without a source come first. */
  async valuesWrittenIn(run: string, step: number): Promise<WrittenValue[]> {
    const fresh = (): TracedRun => new TracedRun(this.#store, run, this.#room)
    const traced = this.#runs.get(run) ?? fresh()
    this.#runs.delete(run)
    this.#runs.set(run, traced)
    for (const older of [...this.#runs.keys()].slice(0, -KEPT_RUNS)) this.#runs.delete(older)
    return (await traced.valuesIn(step)) ?? (await fresh().valuesIn(step)) ?? []
  }
}
