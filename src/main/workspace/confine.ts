import { lstat, readdir, readlink, realpath } from 'node:fs/promises'
import { codeOf } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { BoundaryCrossing, ToolFailure } from '../engine/tool.ts'
import { expandHome, orMissing, relativeTo } from './files.ts'
import type { Workspace } from './workspace.ts'
import path from 'node:path'

const MAX_PATH_BYTES = 4096
export const MAX_NAME_BYTES = 255
const MAX_LINKS = 40

/** Somewhere in the folder, which need not exist yet. No parent of it is a link. */
export interface Place {
  absolute: string
  /** With `/` between names; `.` for the folder itself. */
  relative: string
}

/** `follow` gives what a final link points to, `keep` gives the link itself. */
export type LastLink = 'follow' | 'keep'

/** Resolves a path one name at a time, as the system would, and refuses one that ends up outside. */
export async function confine(
  { root, seenAt = root }: Pick<Workspace, 'root' | 'seenAt'>,
  asked: string,
  last: LastLink = 'follow',
): Promise<Place> {
  checkSpelling(asked)
  const outside = () =>
    new BoundaryCrossing(
      `${clip(asked, 200)} is outside the folder. Work only inside it.`,
      'choose a folder that holds it, or let commands read it with commands.read',
    )
  const inCopy = (file: string): string =>
    startsAt(seenAt, file) && !startsAt(root, file) ? root + file.slice(seenAt.length) : file
  const expanded = inCopy(expandHome(asked))
  const names = namesOf(expanded)
  let current = rootOf(expanded) ?? root
  const direct = await directPlace(root, current, names)
  if (direct) return direct
  let links = 0
  try {
    for (let name = names.shift(); name !== undefined; name = names.shift()) {
      const entry = await findEntry(current, name)
      if (!entry.isLink || (last === 'keep' && names.length === 0)) {
        current = entry.absolute
        continue
      }
      if (++links > MAX_LINKS) throw new ToolFailure(`${asked} is a loop of links, and leads nowhere.`)
      const target = inCopy(await readlink(entry.absolute))
      names.unshift(...namesOf(target))
      current = rootOf(target) ?? current
    }
  } catch (error) {
    // Why a path outside failed would tell the model something about what is there.
    throw placeIn(root, current) ? error : outside()
  }
  const place = placeIn(root, current)
  if (!place) throw outside()
  return place
}

/** Guards the gap between preparing an action and running it, in which a folder can become a link. */
export async function assertUnmoved(workspace: Workspace, place: Place, last: LastLink = 'follow') {
  const now = await confine(workspace, place.absolute, last)
  if (now.absolute !== place.absolute) {
    throw new ToolFailure(`${place.relative} now leads somewhere else. Look at it again first.`)
  }
}

/** Most paths are their own real path, which one call to the system proves of all their names at once. */
async function directPlace(root: string, start: string, names: string[]): Promise<Place | undefined> {
  const place = names.includes('..') ? undefined : placeIn(root, path.join(start, ...names))
  const real = place && (await realpath(place.absolute).catch(() => undefined))
  return real === place?.absolute ? place : undefined
}

function checkSpelling(asked: string): void {
  if (asked.includes('\0') || !asked.isWellFormed()) {
    throw new ToolFailure('The path contains NUL or a broken character, which no file name can hold.')
  }
  if (Buffer.byteLength(asked) > MAX_PATH_BYTES) {
    throw new ToolFailure(`The path is too long: it can have at most ${MAX_PATH_BYTES} bytes.`)
  }
  const long = namesOf(asked).find((name) => name.length > MAX_NAME_BYTES)
  if (long) throw new ToolFailure(`The name ${clip(long, 60)} is too long: at most ${MAX_NAME_BYTES} bytes.`)
}

const startsAt = (folder: string, file: string): boolean => (file + path.sep).startsWith(folder + path.sep)

function rootOf(file: string): string | undefined {
  return path.isAbsolute(file) ? path.resolve(path.parse(file).root) : undefined
}

function namesOf(file: string): string[] {
  return file
    .slice(path.parse(file).root.length)
    .split(path.sep === '/' ? '/' : /[\\/]/)
    .filter((name) => name !== '' && name !== '.')
}

function placeIn(root: string, absolute: string): Place | undefined {
  const relative = relativeTo(root, absolute)
  return relative === undefined ? undefined : { absolute, relative: relative || '.' }
}

async function findEntry(folder: string, name: string): Promise<{ absolute: string; isLink: boolean }> {
  const absolute = path.join(folder, name)
  const stats = await orMissing(lstat(absolute))
  if (stats?.isSymbolicLink()) return { absolute, isLink: true }
  // Where case is ignored, this gives the name as it is stored, so that a file has only one spelling.
  if (stats) return { absolute: await realpath(absolute), isLink: false }
  const twin = await otherSpelling(folder, name)
  return twin === undefined ? { absolute, isLink: false } : findEntry(folder, twin)
}

/** An existing name that differs only in whether its accents are composed. */
async function otherSpelling(folder: string, name: string): Promise<string | undefined> {
  const composed = name.normalize('NFC')
  if (composed === name.normalize('NFD')) return undefined
  const names = await orMissing(readdir(folder)).catch((error: unknown) => {
    if (codeOf(error) === 'EACCES') return undefined
    throw error
  })
  return names?.includes(name) ? undefined : names?.find((other) => other.normalize('NFC') === composed)
}
