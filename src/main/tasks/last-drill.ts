import { readFileSync, statSync } from 'node:fs'
import type { DrillReport } from '../../shared/views/drills.ts'
import { sha256 } from '../store/blobs.ts'
import type { Store } from '../store/store.ts'

/** Far more than any task file that can be loaded. */
const MAX_BYTES = 20_000_000

/** Empty if it cannot be read. */
export function digestOfTaskFile(file: string): string {
  try {
    const stats = statSync(file)
    if (!stats.isFile() || stats.size > MAX_BYTES) return ''
    return sha256(readFileSync(file))
  } catch {
    return ''
  }
}

export function lastDrillOf({ drills, runs }: Store, file: string): DrillReport | null {
  const { latest } = drills.of(file)
  if (!latest) return null
  const { at, passed, passedAt, digest, results } = latest
  return {
    at,
    passed,
    passedAt,
    changed: digest !== digestOfTaskFile(file),
    results: results.map((result) =>
      result.run && runs.has(result.run) ? result : { ...result, run: null },
    ),
  }
}
