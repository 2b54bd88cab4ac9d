// Most of a scan goes on learning that a file is as it was. For the folders that still hold the same names,
// that is done ahead of the walk, and on two threads if there are many files.
import type { Listings } from '../workspace/listings.ts'
import type { Pace } from '../workspace/pace.ts'
import { STAMP_LENGTH, type Stamp } from '../workspace/stamps.ts'
import { stampsFromThread } from './stamp-thread.ts'
import { stampsAt } from './stamps-at.ts'

const BATCH_FILES = 500
/** Fewer take less time than a thread does to start. */
const MIN_SHARED_FILES = 10_000

interface Batch {
  paths: string[]
  stamps: Stamp[]
  /** Where each path goes if its stamp does not hold. */
  doubts: string[][]
}

/**
 * For each listing that holds, the paths in it that are not proved to be unchanged files. Go by it only if the
 * listing still holds afterwards: a rename in between would be seen by half.
 */
export async function doubtsIn(
  root: string,
  listings: Listings<string[]>,
  stampOfFile: (path: string) => Stamp | undefined,
  pace: Pace,
): Promise<Map<string[], string[]>> {
  const found = new Map<string[], string[]>()
  for (const folder of listings.folders()) {
    if (pace.isDue()) await pace.rest()
    const listing = listings.get(folder)
    if (listing) found.set(listing, [])
  }
  const batches = batchesOf(found, stampOfFile)
  async function here(): Promise<void> {
    for (const batch of batches) {
      compare(batch, stampsAt(root, batch.paths))
      await pace.rest()
    }
  }
  async function there(): Promise<void> {
    for (const batch of batches) compare(batch, await stampsFromThread(root, batch.paths))
  }
  const isShared = [...found.keys()].reduce((sum, { length }) => sum + length, 0) >= MIN_SHARED_FILES
  // With batches in hand, the other thread need not wait for this one to look up.
  await Promise.all(isShared ? [there(), there(), there(), here()] : [here()])
  return found
}

function* batchesOf(
  found: Map<string[], string[]>,
  stampOfFile: (path: string) => Stamp | undefined,
): Generator<Batch> {
  let batch: Batch = { paths: [], stamps: [], doubts: [] }
  for (const [listing, doubts] of found) {
    for (const path of listing) {
      const stamp = stampOfFile(path)
      if (!stamp) {
        doubts.push(path)
        continue
      }
      batch.paths.push(path)
      batch.stamps.push(stamp)
      batch.doubts.push(doubts)
      if (batch.paths.length < BATCH_FILES) continue
      yield batch
      batch = { paths: [], stamps: [], doubts: [] }
    }
  }
  if (batch.paths.length > 0) yield batch
}

function compare({ paths, stamps, doubts }: Batch, now?: Float64Array): void {
  paths.forEach((path, i) => {
    if (!stamps[i]?.every((value, at) => value === now?.[i * STAMP_LENGTH + at])) doubts[i]?.push(path)
  })
}
