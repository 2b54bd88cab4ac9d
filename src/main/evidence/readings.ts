// What one conversation has read, by value.
import type { Reading, Source } from '../../shared/views/evidence.ts'
import { stemOf } from '../../shared/task/checks.ts'
import type { Picture } from '../../shared/log/messages.ts'
import { isCsv } from './data-files.ts'
import { type Found, lookUp, sourcesIn } from './values.ts'

/** Past this, the values that were read longest ago are forgotten. */
const MAX_REMEMBERED_VALUES = 1_000_000
const MAX_SHOWN_PICTURES = 6
const MIN_SEARCHED_PICTURES = 50
const MAX_NAMESAKES = 4
const EXCERPT_LENGTH = 120

/** One text that the model was sent. It stays in the log, at `seq`. */
export interface Passage extends Reading {
  seq: number
  path?: string
  pictures?: Picture[]
  /** The stored files that its pictures show. */
  contents?: string[]
}

export interface Sighting {
  passage: Passage
  at: number
  length: number
}

/** The key of an amount that was written with its cents, as a count or a day never is. */
export const withCents = (key: string): string => `¢${key}`

export class Readings {
  #recent = new Map<string, Sighting>()
  #older = new Map<string, Sighting>()
  /** The latest reading of each file, by its name without the extension. */
  readonly #byStem = new Map<string, Passage[]>()
  readonly #withPictures: Passage[] = []

  add(passage: Passage, found: Found[]): void {
    for (const { keys, at, text } of found) {
      const sighting = { passage, at, length: text.length }
      for (const key of keys) this.#recent.set(key, sighting)
      if (/\d[.,]\d\d$/.test(text)) this.#recent.set(withCents(keys[0] ?? ''), sighting)
    }
    if (this.#recent.size > MAX_REMEMBERED_VALUES)
      [this.#older, this.#recent] = [this.#recent, new Map<string, Sighting>()]
    if (passage.pictures?.length) this.#withPictures.push(passage)
    if (!passage.path) return
    const stem = stemOf(passage.path)
    const others = this.about(passage.path).filter(({ path }) => path !== passage.path)
    this.#byStem.set(stem, [passage, ...others].slice(0, MAX_NAMESAKES))
  }

  find(keys: readonly string[]): Sighting | undefined {
    for (const key of keys) {
      const sighting = this.#recent.get(key) ?? this.#older.get(key)
      if (sighting) return sighting
    }
    return undefined
  }

  /** The readings of this file and of its namesakes, such as scan-4.jpg for out/scan-4.json. Latest first. */
  about(path: string): Passage[] {
    return this.#byStem.get(stemOf(path)) ?? []
  }

  /** A file that was read as text has said all that it has to say, unless a picture was looked at after it. */
  picturesBehind(path: string): Passage[] {
    const own = this.about(path)
    const pictured = own.filter(({ pictures }) => pictures?.length)
    if (pictured.length > 0) return pictured
    const readAt = Math.max(0, ...own.map(({ seq }) => seq))
    const since = this.#withPictures.slice(-MAX_SHOWN_PICTURES).filter(({ seq }) => seq > readAt)
    return since.toReversed()
  }

  /**
   * The function that it returns gives the stored files behind the latest pictures that have been shown by now,
   * latest first. How many grows with the `values` that are sought, and not with the run.
   */
  contentsSoFar(values: number): () => string[] {
    const { length } = this.#withPictures
    const first = Math.max(0, length - Math.max(MIN_SEARCHED_PICTURES, values))
    return () =>
      [
        ...new Set(this.#withPictures.slice(first, length).flatMap(({ contents = [] }) => contents)),
      ].toReversed()
  }
}

export const findIn = (places: (Readings | undefined)[], keys: string[]): Sighting | undefined =>
  lookUp(keys, (wanted) => places.map((place) => place?.find(wanted)).find(Boolean))

export function readingsOf(passage: Passage, text: string): Readings {
  const readings = new Readings()
  readings.add(passage, sourcesIn(text, isCsv(passage.path ?? '')))
  return readings
}

export function sourceAt(
  { step, label }: Reading,
  text: string,
  { at, length }: Omit<Sighting, 'passage'>,
): Source {
  return {
    kind: 'text',
    step,
    label,
    before: text.slice(Math.max(0, at - EXCERPT_LENGTH), at),
    match: text.slice(at, at + length),
    after: text.slice(at + length, at + length + EXCERPT_LENGTH),
  }
}
