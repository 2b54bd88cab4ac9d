// Turns the workspace's reach into the paths that a sandbox has to cover.
import { constants, type Dirent } from 'node:fs'
import { access, readdir } from 'node:fs/promises'
import path from 'node:path'
import { codeOf, Refusal } from '../../shared/errors.ts'
import { DEPENDENCY_FOLDERS } from '../workspace/walk.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { holds, realPathOf } from './paths.ts'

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

/** Parents come before their children, and the first is the folder itself. */
export async function planCovers({ root, reach }: Workspace, home: string, most: number): Promise<Cover[]> {
  const ownHome = realPathOf(home)

  async function survey(relative: string, isFolder: boolean, inReadOnly: boolean): Promise<Spot | undefined> {
    const absolute = path.join(root, relative)
    const spot = (as: Cover['as'], inside: Spot[] = []): Spot => ({
      cover: { path: absolute, as, isFolder },
      inside,
    })
    const isRoot = relative === '.'
    if (!isRoot && (absolute === ownHome || reach.isHidden(relative))) return spot('hidden')
    const isReadOnly = reach.isReadOnly(relative)
    const name = path.basename(relative)
    if (inReadOnly && isFolder && !isReadOnly && CACHE_FOLDERS.has(name)) return spot('scratch')
    const needsCover = isReadOnly && !inReadOnly
    if (!isFolder) return needsCover ? spot('read-only') : undefined

    const isSkipped = DEPENDENCY_FOLDERS.has(name) && !(ownHome && holds(absolute, ownHome))
    if (isSkipped && !isReadOnly) return undefined
    const entries = await entriesOf(absolute)
    // A command could open it again with chmod, and find what was never covered.
    if (!entries) return spot('hidden')
    const inside: Spot[] = []
    for (const entry of entries) {
      if (entry.isSymbolicLink() || (isSkipped && !CACHE_FOLDERS.has(entry.name))) continue
      const child = isRoot ? entry.name : `${relative}/${entry.name}`
      // A socket leads to whatever program on the host is listening.
      const below: Spot | undefined = entry.isSocket()
        ? { cover: { path: path.join(root, child), as: 'hidden', isFolder: false }, inside: [] }
        : await survey(child, entry.isDirectory(), inReadOnly || isReadOnly)
      if (below) inside.push(below)
    }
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

  const top = await survey('.', true, false)
  if (!top) return [{ path: root, as: 'pinned', isFolder: true }]
  shrink(top, most)
  if (top.cover.as === 'hidden') {
    throw new Refusal(
      `The folder cannot be opened, or has over ${most} hidden and protected entries at its top level. Move them into a folder of their own.`,
    )
  }
  return flatten(top)
}

/** Undefined if the folder is closed to this user. */
async function entriesOf(folder: string): Promise<Dirent[] | undefined> {
  try {
    const [entries] = await Promise.all([
      readdir(folder, { withFileTypes: true }),
      access(folder, constants.X_OK),
    ])
    return entries
  } catch (error) {
    if (codeOf(error) === undefined) throw error
    return undefined
  }
}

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
