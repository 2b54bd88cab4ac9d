// Reads the stamps of many paths, in a form that is cheap to pass between threads.
import { lstatSync } from 'node:fs'
import { STAMP_LENGTH, stampOf } from '../workspace/stamps.ts'
import { onDisk } from './names.ts'

/** One after another. What cannot be looked at has NaN, which equals nothing. */
export function stampsAt(root: string, paths: string[]): Float64Array {
  const stamps = new Float64Array(paths.length * STAMP_LENGTH).fill(NaN)
  paths.forEach((path, i) => {
    try {
      stamps.set(stampOf(lstatSync(onDisk(root, path))), i * STAMP_LENGTH)
    } catch {
      // A closer look meets the same failure, and knows what it means.
    }
  })
  return stamps
}
