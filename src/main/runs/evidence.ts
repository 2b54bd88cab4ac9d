// The witness, on a stored run.
import type { Evidence } from '../engine/ports.ts'
import { Witness } from '../evidence/witness.ts'
import type { Store } from '../store/store.ts'
import { decodeText } from '../workspace/text.ts'

export function witnessFor({ log, blobs }: Store, run: string): Witness {
  return new Witness({
    eventAt: (seq) => log.eventAt(run, seq),
    textOfFile: (hash) => (blobs.has(hash) && decodeText(blobs.read(hash))?.text) || '',
  })
}

/** It catches up with the log only when asked, so a run that writes no values pays nothing. */
export function evidenceFor(store: Store): Evidence {
  let witness: Witness | undefined
  let seq = 0
  return {
    unsupportedIn(run, loop, call) {
      witness ??= witnessFor(store, run)
      for (const event of store.log.events(run, seq)) {
        witness.follow(event)
        seq = event.seq
      }
      return [...new Set(witness.trace(loop, call).flatMap(({ text, from }) => (from ? [] : [text])))]
    },
  }
}
