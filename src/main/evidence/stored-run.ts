// Traces the values of a stored run.
import type { EventOf } from '../../shared/log/events.ts'
import type { Source, WrittenValue } from '../../shared/views/evidence.ts'
import { firstTree } from '../snapshots/manifest.ts'
import type { Store } from '../store/store.ts'
import { decodeText } from '../workspace/text.ts'
import type { FirstTree } from './folder.ts'
import { type Paper, openPaper } from './paper.ts'
import { sourceAt } from './readings.ts'
import { SourceTracer } from './source-tracer.ts'
import type { Traced } from './trace-writing.ts'
import { type Verdict, judge } from './verdicts.ts'

export const storedTree = ({ blobs }: Store, start: EventOf<'run.started'>): ReturnType<FirstTree> =>
  blobs.has(start.snapshot.manifest) ? firstTree(blobs, { start }) : new Map()

export function tracerFor(store: Store, run: string): SourceTracer {
  const { log, blobs } = store
  return new SourceTracer({
    eventAt: (seq) => log.eventAt(run, seq),
    textOfFile: (hash) => (blobs.has(hash) && decodeText(blobs.read(hash))?.text) || '',
    firstTree: (start) => storedTree(store, start),
  })
}

/** Those with no source come first. A value of an item or a picture is judged as the run judged it. */
export async function withSources(
  store: Store,
  tracer: SourceTracer,
  traced: Traced[],
): Promise<WrittenValue[]> {
  const papers = new Map<string, Promise<Paper>>()
  const values: WrittenValue[] = []
  for (const { call, path, inName, text, from, claim } of traced) {
    const place = { call, path, inName }
    if (!claim) {
      values.push({ ...place, text, source: tracer.sourceOf(from) })
      continue
    }
    const name = claim.item?.name ?? 'the picture'
    const verdicts = await judge(claim, (hash, look = 'first') => {
      const paper = papers.get(look + hash) ?? openPaper(store, { name, hash }, { look })
      papers.set(look + hash, paper)
      return paper
    })
    const read = Array.isArray(from) ? from : []
    const pictured = read.filter(({ pictures }) => pictures?.length)
    const sourceFor = ({ value, state, seen }: Verdict): Source | null => {
      if (state === 'not_found') return null
      if (!seen && value.source) return tracer.sourceOf(value.source)
      if (seen && (pictured.length === 0 || seen.paper.scanned.length === 0))
        return sourceAt(read[0] ?? { label: name }, seen.paper.text, seen.place)
      return tracer.sourceOf(pictured)
    }
    for (const verdict of verdicts)
      values.push({ ...place, text: verdict.value.text, source: sourceFor(verdict) })
    const source = verdicts.length === 0 && tracer.sourceOf(claim.values[0]?.source)
    if (source) values.push({ ...place, text, source })
  }
  return values.toSorted((a, b) => Number(!!a.source) - Number(!!b.source))
}
