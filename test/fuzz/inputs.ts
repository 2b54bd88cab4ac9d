import { runInNewContext } from 'node:vm'
import * as fc from 'fast-check'
import { expect } from 'vitest'
import { Refusal } from '../../src/shared/text/errors.ts'

/** FUZZ_SEED picks other inputs, and FUZZ_TIMES multiplies their number. */
export const runs = (numRuns) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: numRuns * Number(process.env.FUZZ_TIMES ?? 1),
})

const ODD = ['\0', '\ud800', '\ufeff', '\u00a0', '\u0301', 'İ', '🦪', '\n', '\r', '\t', '\\', '"', "'"]

/** Text made mostly of a grammar's own pieces, which gets further into its parser than noise does. */
export const soupOf = (pieces, maxLength = 12) =>
  fc
    .array(
      fc.oneof(
        { arbitrary: fc.constantFrom(...pieces), weight: 12 },
        fc.constantFrom(...ODD),
        fc.string({ unit: 'binary', maxLength: 2 }),
      ),
      { maxLength, size: 'max' },
    )
    .map((parts) => parts.join(''))

/** `text` with up to four stretches cut out or replaced. */
export const damaged = (text, insertion) =>
  fc
    .array(fc.tuple(fc.noBias(fc.nat(text.length)), fc.nat(6), insertion), { minLength: 1, maxLength: 4 })
    .map((edits) =>
      edits.reduce((now, [at, cut, added]) => now.slice(0, at) + added + now.slice(at + cut), text),
    )

/** What `work` returns, or nothing if it refuses in a few lines. Any other error fails the test. */
export function unlessRefused(work) {
  try {
    return work()
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    expect(error.message).not.toMatch(/Cannot read properties|is not a function|call stack/)
    expect(error.message.length).toBeLessThan(10_000)
    return undefined
  }
}

/** A test's own timeout cannot interrupt a regular expression. This is a way out of a hang, not a measure. */
export const unlessHung = (work) => runInNewContext('work()', { work }, { timeout: 20_000 })
