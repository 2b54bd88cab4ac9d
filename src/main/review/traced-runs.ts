// The evidence for any step of the runs that were last looked at, from one reading of each log.
import type { RunEvent } from '../../shared/log/events.ts'
import type { WrittenValue } from '../../shared/views/evidence.ts'
import type { Traced } from '../evidence/trace-writing.ts'
import type { Store } from '../store/store.ts'
import { Pace } from '../workspace/pace.ts'
import { tracerFor, withSources } from '../evidence/stored-run.ts'

/** Of one call. */
const MAX_SHOWN_VALUES = 500
const KEPT_RUNS = 2
/** Past this many in a run, the earliest steps' values are let go, and asking for them reads the log again. */
const KEPT_VALUES = 200_000

/** Returns the function that gives a step's values, or undefined if they were let go. */
function traceRun(store: Store, run: string, room: number) {
  const tracer = tracerFor(store, run)
  const byStep = new Map<number, Traced[]>()
  /** Each loop's latest step, which may have more to write. */
  const openSteps = new Map<string | undefined, number>()
  /** The latest step whose values were let go. */
  let forgotten = 0
  let latestStep = 0
  let seq = 0

  /** Several may be under way at once, since each goes on from wherever the reading has got to. */
  async function valuesIn(step: number): Promise<WrittenValue[] | undefined> {
    const pace = new Pace()
    while (readTowards(step, pace)) await pace.rest()
    if (step <= forgotten && !byStep.has(step)) return undefined
    return withSources(store, tracer, byStep.get(step) ?? [])
  }

  /** True if it stopped for a rest. */
  function readTowards(step: number, pace: Pace): boolean {
    const isOver = (): boolean => step <= latestStep && ![...openSteps.values()].includes(step)
    if (isOver()) return false
    for (const event of store.log.events(run, seq)) {
      follow(event)
      makeRoom(step)
      if (isOver()) return false
      if (pace.isDue()) return true
    }
    return false
  }

  function follow(event: RunEvent): void {
    if (event.type === 'reply.received') openSteps.set(event.loop, (latestStep = event.step))
    if (event.type === 'loop.ended') openSteps.delete(event.loop)
    if (event.type === 'call.finished') {
      const values = tracer
        .trace(event.loop, event.call, event.report)
        .toSorted((a, b) => Number(!!(a.from ?? a.claim)) - Number(!!(b.from ?? b.claim)))
        .slice(0, MAX_SHOWN_VALUES)
      if (values.length > 0) byStep.set(event.step, [...(byStep.get(event.step) ?? []), ...values])
      room -= values.length
    }
    tracer.follow(event)
    seq = event.seq
  }

  function makeRoom(wanted: number): void {
    if (room >= 0) return
    const open = new Set(openSteps.values())
    for (const [step, { length }] of byStep) {
      if (step === wanted || open.has(step)) continue
      byStep.delete(step)
      forgotten = Math.max(forgotten, step)
      if ((room += length) >= 0) return
    }
  }

  return valuesIn
}

/** The function that it returns gives what a step wrote, with each value's source. Those with none come first. */
export function tracedRuns(store: Store, room = KEPT_VALUES) {
  /** The one last looked at comes last. */
  const runs = new Map<string, ReturnType<typeof traceRun>>()
  return async (run: string, step: number): Promise<WrittenValue[]> => {
    const valuesIn = runs.get(run) ?? traceRun(store, run, room)
    runs.delete(run)
    runs.set(run, valuesIn)
    for (const older of [...runs.keys()].slice(0, -KEPT_RUNS)) runs.delete(older)
    return (await valuesIn(step)) ?? (await traceRun(store, run, room)(step)) ?? []
  }
}
