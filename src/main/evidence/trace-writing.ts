// A value that belongs to no item may come from anything that its conversation has read.
import type { WrittenValue } from '../../shared/views/evidence.ts'
import type { Claim, Claimed } from './claims.ts'
import { isCsv } from './data-files.ts'
import { wantedFrom } from './finding.ts'
import { type Passage, type Readings, type Sighting, findIn, readingsOf } from './readings.ts'
import { type Found, type Value, partsOf, sourcesIn, valuesIn, valuesInName } from './values.ts'
import type { Writing } from './writings.ts'

/** A value with its source left where it is in the log, since most are never looked at. */
export type Traced = Omit<WrittenValue, 'source'> & {
  from?: Sighting | Passage[]
  /** It is taken from an item or a picture, and whether it is there is still to be seen. */
  claim?: Claim
}

interface Known {
  readings: Readings
  told: Readings[]
  textAt: (seq: number) => string
}

interface Rules {
  step: number
  wasTyped: (value: Found) => boolean
  isCounting: (value: Value) => boolean
}

export function traceWriting(
  writing: Writing,
  { readings, told, textAt }: Known,
  { step, wasTyped, isCounting }: Rules,
): Omit<Traced, 'call'>[] {
  const { path, inName, subject } = writing
  const isCells = !inName && isCsv(path)
  const values = inName ? valuesInName(writing.text) : valuesIn(writing.text, isCells)
  if (values.length === 0) return []
  const own = readings.about(subject).map((passage) => readingsOf(passage, textAt(passage.seq)))
  const places = [...own, readings, ...told]
  let former: Set<string> | undefined
  const wasThere = ({ keys }: Found): boolean => {
    former ??= new Set(sourcesIn(writing.former(), isCells).flatMap((found) => found.keys))
    return keys.some((key) => former?.has(key))
  }
  const pictures = readings.picturesBehind(subject)
  const contents = pictures.flatMap((passage) => passage.contents ?? [])
  const claimed = (value: Value, parts: Claimed[] = []): Claimed => ({
    ...wantedFrom(value),
    path,
    step,
    parts,
  })

  const traced = new Map<string, Omit<Traced, 'call'>>()
  for (const whole of values) {
    const isCut = whole.parts.length > 0 && !findIn(places, whole.keys)
    for (const value of isCut ? partsOf(whole) : [whole]) {
      const { text } = value
      const counts = isCounting(value)
      if (traced.has(text) || !wasTyped(value)) continue
      const from = findIn(places, value.keys)
      if (!from && (counts || wasThere(value))) continue
      if (from || pictures.length === 0) {
        traced.set(text, { path, inName, text, from })
        continue
      }
      // The 41 of 41-5 needs no source if 41.5 is on the picture.
      const wanted = isCut ? claimed(whole, [claimed(value)]) : claimed(value)
      const claim = { step, values: [wanted], contents, otherwise: readings.contentsSoFar(values.length) }
      traced.set(text, { path, inName, text, from: pictures, claim })
    }
  }
  return [...traced.values()]
}
