// A dependency folder that a run installed can go without a copy, if the dates show that all in it is the run's.
import { type Stats, lstatSync } from 'node:fs'
import { ancestorsOf } from '../../shared/log/files.ts'
import type { Span, WritingTimes } from '../../shared/log/writing-times.ts'
import { nameOf } from '../../shared/task/checks.ts'
import { isBytecode } from './bytecode.ts'
import { childrenOf, onDisk } from './names.ts'

/** A package manager can make these again, which is not so of `.git`. */
const INSTALLS = new Set(['node_modules', '.venv', 'venv', '.tox'])
/** Running the tests once more writes here. */
const CACHE = /(^|\/)node_modules\/\.(cache|vite|vite-temp|tmp)$/

const isWithin = (spans: Span[], ms: number): boolean => spans.some(([from, to]) => from <= ms && ms <= to)

/** What was moved in was born earlier. Not every disk knows when. */
function isRunsOwn(stats: Stats, { working, applying }: WritingTimes): boolean {
  const times = [stats.ctimeMs, stats.birthtimeMs || stats.ctimeMs]
  if (times.every((ms) => isWithin(working, ms))) return true
  // A copy keeps the time of its last writing, which gives away an edit made by hand before the apply.
  const isUnedited =
    !stats.isFile() || isWithin([[-Infinity, working[0]?.[0] ?? 0], ...working], stats.mtimeMs)
  return isUnedited && times.every((ms) => isWithin(applying, ms))
}

export function isUntouchedInstall(root: string, folder: string, times: WritingTimes): boolean {
  function isSpare(path: string): boolean {
    if (CACHE.test(path) || isBytecode(root, path)) return true
    const stats = lstatSync(onDisk(root, path))
    return stats.isDirectory() ? childrenOf(root, path).every(isSpare) : isRunsOwn(stats, times)
  }
  const isReal = (path: string): boolean => lstatSync(onDisk(root, path)).isDirectory()
  try {
    return INSTALLS.has(nameOf(folder)) && [...ancestorsOf(folder), folder].every(isReal) && isSpare(folder)
  } catch {
    // What cannot be looked at, or changes meanwhile, is not known to be the run's.
    return false
  }
}
