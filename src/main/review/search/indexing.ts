// The index is caught up from the log by whoever searches, and by an idle console. A running loop never writes to it.
import { setImmediate as breathe } from 'node:timers/promises'
import type { IndexEntry, Progress } from '../../store/search-index.ts'
import type { Store } from '../../store/store.ts'
import { passageOf } from './passages.ts'
import { addGrams, fold, plain } from './text.ts'

/** The most that is read between two pauses, and written under one hold of the lock. */
const SLICE = { characters: 50_000, events: 400, grams: 20_000 }
/** Pieces of a long text overlap, so that no gram or accent is lost at a cut. */
const OVERLAP = 16
const IDLE_MS = 2000

async function gramsOf(text: string): Promise<string[]> {
  const grams = new Set<string>()
  for (let start = 0; start < text.length; start += SLICE.characters) {
    if (start > 0) await breathe()
    addGrams(grams, fold(plain(text.slice(start, start + SLICE.characters + OVERLAP))))
  }
  return [...grams]
}

async function indexRun(store: Store, progress: Progress, goesOn: () => boolean): Promise<void> {
  const fresh = () => ({ entries: [] as IndexEntry[], characters: 0, grams: 0 })
  let slice = fresh()
  let { seq } = progress
  const write = (): boolean => store.search.add(progress, seq, slice.entries)
  for (const event of store.log.events(progress.run, progress.seq)) {
    const text = passageOf(event)?.text ?? ''
    const grams = await gramsOf(text)
    if (grams.length > 0) slice.entries.push({ seq: event.seq, grams: grams.join(' ') })
    slice.characters += text.length
    slice.grams += grams.length
    seq = event.seq
    const isFull =
      slice.characters >= SLICE.characters || slice.grams >= SLICE.grams || seq - progress.seq >= SLICE.events
    if (!isFull) continue
    if (!write()) return
    progress.seq = seq
    slice = fresh()
    await breathe()
    if (!goesOn()) return
  }
  write()
}

/** Indexes the newest runs first, while `goesOn`. Returns how many runs it left behind. */
export async function catchUp(store: Store, goesOn: () => boolean = () => true): Promise<number> {
  store.search.enrol()
  for (const { key, run, seq } of store.search.behind()) {
    if (key !== null) await indexRun(store, { key, run, seq }, goesOn)
    await breathe()
    if (!goesOn()) return store.search.behind().length
  }
  return 0
}

/** Gives back the space of deleted entries. */
export async function tidyIndex({ search }: Store): Promise<void> {
  while (search.merge()) await breathe()
}

/** Catches up whenever no run has changed for a while. Returns the function that stops it. */
export function indexWhenIdle(store: Store): () => Promise<void> {
  let revision = 0
  let indexedRevision = 0
  let isStopped = false
  let work: Promise<void> | null = null
  const reportFailure = store.diagnostics.reporter('Cannot update the search index')

  async function look(): Promise<void> {
    const latest = store.runs.changedSince(revision).at(-1)
    if (latest) revision = latest.revision
    if (latest || revision === indexedRevision) return
    const isIdle = (): boolean => !isStopped && store.runs.changedSince(revision).length === 0
    if ((await catchUp(store, isIdle)) === 0) indexedRevision = revision
  }

  const interval = setInterval(() => {
    work ??= look()
      .catch(reportFailure)
      .finally(() => (work = null))
  }, IDLE_MS)
  return async () => {
    isStopped = true
    clearInterval(interval)
    await work
  }
}
