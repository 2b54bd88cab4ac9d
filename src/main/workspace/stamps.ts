// What a path's status was when it was read: while that holds, so does what was read.
import type { Stats } from 'node:fs'

export type Stamp = [size: number, mtimeMs: number, ctimeMs: number, ino: number, mode: number]
export const STAMP_LENGTH: Stamp['length'] = 5

/** Two writes within one tick of the disk's clock leave the same times. Some disks count whole seconds. */
const TICK_MS = { fine: 20, coarse: 2500 }

export const stampOf = (stats: Stats): Stamp => [
  stats.size,
  stats.mtimeMs,
  stats.ctimeMs,
  stats.ino,
  stats.mode,
]

export const isStamped = (stats: Stats, stamp?: Stamp): boolean =>
  stamp !== undefined && stampOf(stats).every((value, i) => value === stamp[i])

/** Take it before reading. Undefined while a change could still leave the status as it is. */
export function settledStampOf(stats: Stats): Stamp | undefined {
  const tickMs = TICK_MS[stats.ctimeMs % 1000 === 0 ? 'coarse' : 'fine']
  return Date.now() - stats.ctimeMs > tickMs ? stampOf(stats) : undefined
}
