// The checks ran on a folder, which may have held more than a commit does, or something else.
import { createHash } from 'node:crypto'
import { ancestorsOf } from '../../shared/log/files.ts'
import type { Tree } from '../snapshots/scanner.ts'
import type { Blobs } from '../store/blobs.ts'
import { type TreeBuilder, type Placement, isStorable } from './tree-builder.ts'
import type { Listing } from './repository.ts'
import { SUBMODULE_MODE } from './selection.ts'

const SHA1_LENGTH = 40
/** Larger files are left to git, which streams them. */
const MAX_HASHED_BYTES = 10_000_000

interface Means {
  builder: TreeBuilder
  blobs: Blobs
  prefix: string
  /** Nobody expects these in a commit. */
  isIgnored: (path: string) => boolean
}

/** The paths at which `committed` is not what was `checked`. */
export async function differences(
  checked: Tree,
  committed: Listing,
  { builder, blobs, prefix, isIgnored }: Means,
): Promise<string[]> {
  const isUnseen = (path: string): boolean =>
    [...ancestorsOf(path), path].some(
      (step) => checked.get(step)?.entry.kind === 'unkept' || committed.get(step)?.mode === SUBMODULE_MODE,
    )
  const differing = [...committed.keys()].filter(
    (path) => !isStorable(checked.get(path)?.entry) && !isUnseen(path),
  )
  const doubtful: Placement[] = []
  for (const [path, { entry }] of checked) {
    if (!isStorable(entry) || isUnseen(path)) continue
    const stored = committed.get(path)
    if (!stored) {
      if (path !== '.git' && !isIgnored(path)) differing.push(path)
      continue
    }
    const isPlainlySame =
      entry.kind === 'file' &&
      entry.size <= MAX_HASHED_BYTES &&
      stored.mode === (entry.mode & 0o100 ? '100755' : '100644') &&
      stored.id ===
        createHash(stored.id.length === SHA1_LENGTH ? 'sha1' : 'sha256')
          .update(`blob ${entry.size}\0`)
          .update(blobs.read(entry.hash))
          .digest('hex')
    if (!isPlainlySame) doubtful.push([path, entry])
  }
  // Line ends and filters can make other bytes the same file.
  const identified = doubtful.length > 0 ? await builder.identify(doubtful) : undefined
  for (const [path] of doubtful) {
    const [ours, theirs] = [identified?.get(prefix + path), committed.get(path)]
    if (ours?.id !== theirs?.id || ours?.mode !== theirs?.mode) differing.push(path)
  }
  return differing.toSorted()
}
