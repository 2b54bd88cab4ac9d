// The witness, on a stored run: for the engine as the run goes, and for the inspector afterwards.
import type { WrittenValue } from '../../shared/evidence.ts'
import type { Evidence } from '../engine/ports.ts'
import { Witness } from '../evidence/witness.ts'
import type { Store } from '../store/store.ts'
import { decodeText } from '../workspace/text.ts'

export const MAX_SHOWN_VALUES = 500

function witnessFor({ log, blobs }: Store, run: string): Witness {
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

/** What a step wrote, each value beside where it was read. Those without a source come first. */
export function valuesWrittenIn(store: Store, run: string, step: number): WrittenValue[] {
  const witness = witnessFor(store, run)
  const values: WrittenValue[] = []
  let loop: { name?: string } | undefined
  for (const event of store.log.events(run)) {
    if (event.type === 'reply.received' && loop && event.loop === loop.name) break
    if (event.type === 'reply.received' && event.step === step) loop = { name: event.loop }
    if (event.type === 'call.finished' && event.step === step) {
      const traced = witness
        .trace(event.loop, event.call)
        .toSorted((a, b) => Number(!!a.from) - Number(!!b.from))
      for (const value of traced.slice(0, MAX_SHOWN_VALUES)) {
        const { call, path, inName, text } = value
        values.push({ call, path, inName, text, source: witness.sourceOf(value) })
      }
    }
    witness.follow(event)
  }
  return values
}
