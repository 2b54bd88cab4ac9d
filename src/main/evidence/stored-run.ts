// Traces the values of a stored run.
import type { Evidence } from '../engine/ports.ts'
import { SourceTracer } from './source-tracer.ts'
import type { Store } from '../store/store.ts'
import { decodeText } from '../workspace/text.ts'

export function tracerFor({ log, blobs }: Store, run: string): SourceTracer {
  return new SourceTracer({
    eventAt: (seq) => log.eventAt(run, seq),
    textOfFile: (hash) => (blobs.has(hash) && decodeText(blobs.read(hash))?.text) || '',
  })
}

/** It catches up with the log only when asked, so a run that writes no values pays nothing. */
export function evidenceFor(store: Store): Evidence {
  let tracer: SourceTracer | undefined
  let seq = 0
  return {
    unsupportedIn(run, loop, call) {
      tracer ??= tracerFor(store, run)
      for (const event of store.log.events(run, seq)) {
        tracer.follow(event)
        seq = event.seq
      }
      return [...new Set(tracer.trace(loop, call).flatMap(({ text, from }) => (from ? [] : [text])))]
    },
  }
}
