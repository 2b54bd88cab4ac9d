// The folder as a run found it. With the changes in the log, this gives the folder at any step.
import { promisify } from 'node:util'
import { gunzipSync, gzip } from 'node:zlib'
import type { BodyOf } from '../../shared/log/events.ts'
import type { FileChange } from '../../shared/log/files.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { BlobWriter } from '../store/blob-writer.ts'
import type { Blobs } from '../store/blobs.ts'
import { fromJson } from '../store/database.ts'
import { type Scanner, type Sighting, type Tree, applyChanges } from './scanner.ts'

const MAX_LISTED_LEFT_OUT = 100

export async function firstSnapshot(
  scanner: Scanner,
  blobs: BlobWriter,
): Promise<BodyOf<'run.started'>['snapshot']> {
  await scanner.scan('folder', { withoutRoom: 'fail' })
  const listing = [...scanner.tree]
  const manifest = blobs.add(await promisify(gzip)(JSON.stringify(listing), { level: 1 }))
  blobs.flush()
  const sizes = listing.flatMap(([, { entry }]) => (entry.kind === 'file' ? [entry.size] : []))
  const leftOut = listing.flatMap(([path, { entry }]) => (entry.kind === 'unkept' ? [{ path, entry }] : []))
  return {
    manifest,
    files: sizes.length,
    bytes: sizes.reduce((sum, size) => sum + size, 0),
    leftOut: leftOut.slice(0, MAX_LISTED_LEFT_OUT),
  }
}

export function firstTree(blobs: Blobs, { start }: Pick<RunState, 'start'>): Tree {
  return new Map(fromJson<[string, Sighting][]>(gunzipSync(blobs.read(start.snapshot.manifest)).toString()))
}

/** The folder as it was last seen at this point of the log. */
export function treeOf(blobs: Blobs, state: Pick<RunState, 'start'> & { changes: FileChange[] }): Tree {
  return applyChanges(firstTree(blobs, state), state.changes)
}
