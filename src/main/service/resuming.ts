// Takes up interrupted runs whose task asks for it.
import { MINUTE, SECOND } from '../../shared/text/units.ts'
import { queuePage } from '../paging/routes.ts'
import { notResumedPage } from '../paging/wording.ts'
import { awaitsService } from '../runs/interrupted.ts'
import { explainFailure } from '../store/database.ts'
import type { Records } from '../store/reader.ts'

/** A disk may not be mounted yet, or a key not yet given. The wait doubles each time. */
const FIRST_RETRY_MS = MINUTE

interface Tried {
  /** The run's last event at the time. */
  seq: number
  notBefore: number
  refusals: number
}

/** Returns the function that stops it, which waits for the resumes under way. */
export function keepResuming(
  records: Records,
  resume: (run: string) => Promise<unknown>,
  lookMs = SECOND,
): () => Promise<void> {
  const { store, reader, clock } = records
  const tried = new Map<string, Tried>()
  const underWay = new Map<string, Promise<unknown>>()
  const reportFailure = store.diagnostics.reporter('Cannot resume interrupted runs')

  async function attempt(run: string, refusals: number): Promise<void> {
    tried.set(run, { seq: store.runs.lastSeq(run), notBefore: Infinity, refusals })
    if (!awaitsService(store, run)) return
    try {
      await resume(run)
      tried.delete(run)
    } catch (error) {
      // A person got there first.
      if (!awaitsService(store, run)) return
      const notBefore = clock.now() + FIRST_RETRY_MS * 2 ** refusals
      tried.set(run, { seq: store.runs.lastSeq(run), notBefore, refusals: refusals + 1 })
      if (refusals > 0) return
      const page = notResumedPage(reader.state(run), explainFailure(error))
      queuePage(store, store.pages.routeOf(run) ?? { notify: {}, quiet: false }, page, clock.now())
    }
  }

  function look(): void {
    for (const run of store.runs.interrupted()) {
      if (underWay.has(run) || store.leases.isHeld(run)) continue
      const earlier = tried.get(run)
      const same = earlier?.seq === store.runs.lastSeq(run) ? earlier : undefined
      if (same && clock.now() < same.notBefore) continue
      const done = attempt(run, same?.refusals ?? 0).catch(reportFailure)
      underWay.set(
        run,
        done.finally(() => underWay.delete(run)),
      )
    }
  }

  const timer = setInterval(() => void Promise.resolve().then(look).catch(reportFailure), lookMs)
  return async () => {
    clearInterval(timer)
    await Promise.all(underWay.values())
  }
}
