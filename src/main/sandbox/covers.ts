// Turns the workspace's reach into the paths that a sandbox has to cover.
import { constants, type Dirent } from 'node:fs'
import { access, readdir } from 'node:fs/promises'
import { codeOf, Refusal } from '../../shared/text/errors.ts'
import { DEPENDENCY_FOLDERS } from '../workspace/walk.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { holds } from '../workspace/files.ts'
import { Listings } from '../workspace/listings.ts'
import { realPathOf } from '../workspace/real-paths.ts'
import type { Layout } from './types.ts'
import path from 'node:path'

const CACHE_FOLDERS = new Set(['.cache', '.vite', '.vite-temp', '.tmp'])

export interface Cover {
  /** Absolute, with no link in it. */
  path: string
  /** A `pinned` folder is writable but cannot be renamed. A `scratch` folder is private and starts empty. */
  as: 'pinned' | 'read-only' | 'hidden' | 'scratch'
  isFolder: boolean
}

interface Spot {
  cover: Cover
  inside: Spot[]
}

/** Gives the function to call before each start. Parents come before their children, and the first is the folder itself. */
export function coverPlanner({ workspace, home, caps }: Layout): () => Promise<Cover[]> {
  const listings = new Listings<Dirent[]>((folder) => path.join(workspace.root, folder))
  return () => planCovers(workspace, realPathOf(home), caps.covers, listings)
}

async function planCovers(
  { root, reach }: Workspace,
  ownHome: string | undefined,
  most: number,
  listings: Listings<Dirent[]>,
): Promise<Cover[]> {
  const listed = new Set<string>()

  const spotAt = (relative: string, as: Cover['as'], isFolder: boolean, inside: Spot[] = []): Spot => ({
    cover: { path: path.join(root, relative), as, isFolder },
    inside,
  })

  function surveyFile(relative: string, entry: Dirent, inReadOnly: boolean): Spot | undefined {
    // A socket leads to whatever program on the host is listening.
    if (entry.isSocket() || reach.isHidden(relative)) return spotAt(relative, 'hidden', false)
    return !inReadOnly && reach.isReadOnly(relative) ? spotAt(relative, 'read-only', false) : undefined
  }

  /** The folders in it, and the files that need a cover. Undefined if it is closed to this user. */
  async function entriesOf(relative: string, inReadOnly: boolean): Promise<Dirent[] | undefined> {
    const absolute = path.join(root, relative)
    const matters = (entry: Dirent): boolean =>
      entry.isDirectory() ||
      (!entry.isSymbolicLink() && surveyFile(childOf(relative, entry), entry, inReadOnly) !== undefined)
    listed.add(relative)
    try {
      await access(absolute, constants.X_OK)
      const kept = listings.get(relative)
      if (kept) return kept
      const keep = listings.keeper(relative)
      return keep((await readdir(absolute, { withFileTypes: true })).filter(matters))
    } catch (error) {
      if (codeOf(error) === undefined) throw error
      return undefined
    }
  }

  async function surveyFolder(relative: string, inReadOnly: boolean): Promise<Spot | undefined> {
    const absolute = path.join(root, relative)
    const spot = (as: Cover['as'], inside?: Spot[]): Spot => spotAt(relative, as, true, inside)
    const isRoot = relative === '.'
    if (!isRoot && (absolute === ownHome || reach.isHidden(relative))) return spot('hidden')
    const isReadOnly = reach.isReadOnly(relative)
    const name = path.basename(relative)
    if (inReadOnly && !isReadOnly && CACHE_FOLDERS.has(name)) return spot('scratch')
    const needsCover = isReadOnly && !inReadOnly

    const isSkipped = DEPENDENCY_FOLDERS.has(name) && !(ownHome && holds(absolute, ownHome))
    if (isSkipped && !isReadOnly) return undefined
    const entries = await entriesOf(relative, inReadOnly || isReadOnly)
    // A command could open it again with chmod, and find what was never covered.
    if (!entries) return spot('hidden')
    const surveys: Promise<Spot | undefined>[] = []
    for (const entry of entries) {
      if (isSkipped && !CACHE_FOLDERS.has(entry.name)) continue
      const child = childOf(relative, entry)
      const below = entry.isDirectory()
        ? surveyFolder(child, inReadOnly || isReadOnly)
        : surveyFile(child, entry, inReadOnly || isReadOnly)
      if (below) surveys.push(Promise.resolve(below))
    }
    const inside = (await Promise.all(surveys)).filter((each) => each !== undefined)
    if (inside.length === 0 && !needsCover) return undefined
    const whole = spot(inReadOnly || isReadOnly ? 'read-only' : 'pinned', inside)
    // A name that is not UTF-8 cannot be passed on.
    if (
      inside.some(({ cover }) => cover.path.includes('\uFFFD', absolute.length) && !realPathOf(cover.path))
    ) {
      coverWhole(whole)
    }
    return whole
  }

  const top = await surveyFolder('.', false)
  listings.keepOnly(listed)
  if (!top) return [{ path: root, as: 'pinned', isFolder: true }]
  shrink(top, most)
  if (top.cover.as === 'hidden') {
    throw new Refusal(
      `The folder cannot be opened, or has over ${most} hidden and protected entries at its top level. Move them into a folder of their own.`,
    )
  }
  return flatten(top)
}

const childOf = (folder: string, { name }: Dirent): string => (folder === '.' ? name : `${folder}/${name}`)

function flatten({ cover, inside }: Spot): Cover[] {
  return [cover, ...inside.flatMap(flatten)]
}

function coverWhole(spot: Spot): void {
  spot.cover.as = flatten(spot).some(({ as }) => as === 'hidden') ? 'hidden' : 'read-only'
  spot.inside = []
}

/** Covers whole folders, the most crowded first and the task's own folder last, until `most` covers will do. */
function shrink(top: Spot, most: number): void {
  let excess = flatten(top).length - most
  const below = (spot: Spot): Spot[] => spot.inside.flatMap((each) => [...below(each), each])
  for (const spot of [...below(top).toSorted((a, b) => b.inside.length - a.inside.length), top]) {
    if (excess <= 0) return
    if (spot.inside.length === 0) continue
    const inside = below(spot)
    coverWhole(spot)
    for (const each of inside) each.inside = []
    excess -= inside.length
  }
}
