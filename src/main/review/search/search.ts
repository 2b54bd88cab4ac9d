// The index names the events that may match. The log says which of them do, and gives the excerpt.
import { Refusal } from '../../../shared/text/errors.ts'
import type { RunEvent } from '../../../shared/log/events.ts'
import { type Found, MAX_QUERY_LENGTH, type Match } from '../../../shared/views/search.ts'
import { isStoreFailure } from '../../store/database.ts'
import type { Store } from '../../store/store.ts'
import { Pace } from '../../workspace/pace.ts'
import { catchUp } from './indexing.ts'
import { passageOf } from './passages.ts'
import { excerptOf, gramsOfTerms, sieveFor, termsOf } from './text.ts'
import type { Input } from '../../../shared/api/api.ts'

/** How long the index may take to catch up, for a page that will ask again while it is behind. */
const PATIENCE_MS = 400

function stepOf({ log }: Store, run: string, event: RunEvent): number {
  if ('step' in event) return event.step
  return ('inStep' in event && event.inStep) || log.stepBefore(run, event.seq)
}

async function tryToCatchUp(store: Store, patienceMs: number): Promise<number> {
  const deadline = performance.now() + patienceMs
  try {
    return await catchUp(store, () => performance.now() < deadline)
  } catch (error) {
    // With a full disk or a locked database, what is indexed can still be found.
    if (isStoreFailure(error)) return store.search.behind().length
    throw error
  }
}

export async function search(store: Store, request: Input<'search'>): Promise<Found> {
  const { text, limit, perRun = Infinity, trials = true, wait } = request
  const wanted = request.runs && new Set(request.runs.map((run) => store.runs.find(run)))
  if (text.length > MAX_QUERY_LENGTH)
    throw new Refusal(`A search takes at most ${MAX_QUERY_LENGTH} characters. Search for a part of it.`)
  const terms = termsOf(text)
  const found: Found = { matches: [], more: false, moreIn: [], behind: 0 }
  if (terms.length === 0) return found
  found.behind = await tryToCatchUp(store, wait ? Infinity : PATIENCE_MS)
  const mayMatch = sieveFor(terms)
  const pace = new Pace()

  for (const { run, seqs } of store.search.candidates(gramsOfTerms(terms))) {
    if ((wanted && !wanted.has(run)) || (!trials && store.runs.isTrial(run))) continue
    const byStep = new Map<number, Match>()
    let name: string | undefined
    for (const seq of seqs) {
      if (pace.isDue()) await pace.rest()
      const event = store.log.eventAt(run, seq)
      const passage = event && passageOf(event)
      const excerpt = passage && mayMatch(passage.text) && excerptOf(passage.text, terms)
      if (!excerpt) continue
      const step = stepOf(store, run, event)
      if (byStep.has(step)) continue
      if (byStep.size >= perRun) found.moreIn.push(run)
      else found.more = found.matches.length + byStep.size >= limit
      if (found.more || byStep.size >= perRun) break
      name ??= store.runs.nameOf(run)
      byStep.set(step, { run, step, name, source: passage.source, ...excerpt })
    }
    found.matches.push(...[...byStep.values()].toSorted((a, b) => a.step - b.step))
    if (found.more) break
  }
  return found
}
