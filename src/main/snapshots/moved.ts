// Finds where files have gone, by their content. It keeps a copy of nothing.
import { lstatSync } from 'node:fs'
import type { Entry } from '../../shared/log/files.ts'
import type { PathTest } from '../guards/glob.ts'
import { hashFile } from '../store/blobs.ts'
import { walk } from '../workspace/walk.ts'

/** The new place of each of `gone` that is still in the folder, by its old one. `isKnown` paths are other files. */
export async function findMoved(
  root: string,
  gone: { path: string; before: Entry | null }[],
  isKnown: PathTest,
): Promise<Map<string, string>> {
  const files = gone.flatMap(({ path, before }) =>
    before?.kind === 'file' && before.size > 0 ? { ...before, path } : [],
  )
  const sizes = new Set(files.map(({ size }) => size))
  const byHash = Map.groupBy(files, ({ hash }) => hash)
  const moved = new Map<string, string>()
  if (files.length === 0) return moved
  for await (const { absolute, relative, kind } of walk({ absolute: root, relative: '.' }, {})) {
    if (kind !== 'file' || isKnown(relative)) continue
    try {
      if (!sizes.has(lstatSync(absolute).size)) continue
      const file = byHash.get((await hashFile(absolute)).hash)?.shift()
      if (file) moved.set(file.path, relative)
    } catch {
      // What cannot be read cannot be recognised, and the file then counts as gone.
    }
    if (moved.size === files.length) break
  }
  return moved
}
