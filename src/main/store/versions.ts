// A piece is whole, compressed, or a delta from a base, which may be a delta too. This reads and extends such chains.
import { createHash } from 'node:crypto'
import { closeSync, constants, openSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { type Database, isStoreFailure } from './database.ts'
import {
  NOTHING,
  type Windows,
  bytesReader,
  each,
  fileReader,
  frameOf,
  windowsOf,
  withDelta,
} from './deltas.ts'

/**
 * Every 16th version builds on the one 16 before it, every 256th on the one 256 before, and so on. A chain then
 * has at most 15 deltas, and a change is stored once more, for each sixteenfold growth in the number of versions.
 */
const STRIDE = 16

export interface Content {
  hash: string
  size: number
}

export interface Link extends Content {
  base: string | null
  generation: number
  /** Null for a piece that is stored as it is. */
  deltaSize: number | null
  /** Null for a file. */
  data: Buffer | null
}

/** From a piece down to the whole one, in one statement so that collecting cannot come between. */
export const chainOf = (db: Database, hash: string): Link[] =>
  db.all<Link>(
    `WITH RECURSIVE chain AS (
      SELECT hash, size, base, coalesce(generation, 0) AS generation, delta_size AS deltaSize, data
      FROM pieces WHERE hash = ?
      UNION ALL
      SELECT p.hash, p.size, p.base, coalesce(p.generation, 0), p.delta_size, p.data
      FROM chain JOIN pieces p ON p.hash = chain.base
      WHERE coalesce(p.generation, 0) < chain.generation
    ) SELECT * FROM chain`,
    hash,
  )

export interface Base {
  hash: string
  chain: Link[]
  /** The generation of a delta from it. */
  next: number
}

/** What the version after `previous` should be a delta from. */
export function baseAfter(db: Database, previous: string): Base | undefined {
  const links = chainOf(db, previous)
  const next = (links[0]?.generation ?? 0) + 1
  let stride = 1
  while (next % (stride * STRIDE) === 0) stride *= STRIDE
  const chain = links.filter(({ generation }) => generation <= next - stride)
  return chain[0] && { hash: chain[0].hash, chain, next }
}

/** Gives a chain's content, unchecked, until it is closed. */
export function openChain(folder: string, chain: Link[]): { next: Windows; close(): void } {
  const descriptors: number[] = []
  const close = (): void => descriptors.splice(0).forEach((descriptor) => closeSync(descriptor))
  try {
    const [whole, ...deltas] = chain.toReversed().map(({ hash, data }) => {
      if (data) return bytesReader(data)
      const descriptor = openSync(join(folder, hash), 'r')
      descriptors.push(descriptor)
      return fileReader(descriptor)
    })
    if (!whole || chain.at(-1)?.base) throw new RangeError('a piece is missing')
    const first = chain.at(-1)?.deltaSize ? withDelta(() => NOTHING, whole) : windowsOf(whole)
    return { next: deltas.reduce<Windows>((base, delta) => withDelta(base, delta), first), close }
  } catch (error) {
    close()
    throw error
  }
}

/** A delta that saves little is not worth keeping its base for. */
const roomForDelta = (size: number): number => size / 2

/** For content that fits in one window. A base that cannot be read only means that there is no delta. */
export function deltaOfBytes(folder: string, base: Base | undefined, bytes: Uint8Array): Buffer | undefined {
  let old
  try {
    old = base && openChain(folder, base.chain)
    return frameOf(bytesReader(bytes)(bytes.length), old?.next() ?? NOTHING, roomForDelta(bytes.length))
  } catch {
    return undefined
  } finally {
    old?.close()
  }
}

/** Writes the delta to the new file `to`, and returns its size. There is none if `file` is no longer as `seen`. */
export async function deltaOfFile(
  folder: string,
  base: Base,
  { file, seen }: { file: string | Buffer; seen: Content },
  { to, needRoom }: { to: string; needRoom: (bytes: number) => void },
): Promise<number | undefined> {
  let old, input, output
  try {
    old = openChain(folder, base.chain)
    input = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK)
    output = openSync(to, 'wx', 0o600)
    const hash = createHash('sha256')
    let size = 0
    for (const window of each(windowsOf(fileReader(input)))) {
      const frame = frameOf(window, old.next(), roomForDelta(seen.size) - size)
      if (!frame) return undefined
      size += frame.length
      needRoom(frame.length)
      writeFileSync(output, frame)
      hash.update(window)
      await setImmediate()
    }
    return hash.digest('hex') === seen.hash ? size : undefined
  } catch (error) {
    if (isStoreFailure(error)) throw error
    return undefined
  } finally {
    old?.close()
    for (const descriptor of [input, output]) if (descriptor !== undefined) closeSync(descriptor)
  }
}
