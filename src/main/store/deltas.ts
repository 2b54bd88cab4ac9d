// The stored form of a delta. A version is cut into windows, and each is compressed by Zstandard with the same
// window of its base as the dictionary, so that no file has to be in memory whole.
//
//   frame = u32 little-endian length, then that much Zstandard. A length of 0 says that the window is unchanged.
//
// A piece that is only compressed is a delta from nothing.
//
// Stores hold this format, so a change to it needs a migration.
import { readSync } from 'node:fs'
import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib'

const WINDOW_BYTES = 1 << 20
const HEAD_BYTES = 4
/** Lower levels lose their place among rows that are much alike. */
const LEVEL = 7
/** Every file of a first snapshot waits for this one. */
const LEVEL_ALONE = 1
export const NOTHING = Buffer.alloc(0)

/** Gives the next bytes: fewer than asked only at the end. */
export type Reader = (length: number) => Buffer
/** Gives the next window, which is empty past the end. */
export type Windows = () => Buffer

export function bytesReader(bytes: Uint8Array): Reader {
  const all = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  let offset = 0
  return (length) => all.subarray(offset, (offset += length))
}

export const fileReader =
  (descriptor: number): Reader =>
  (length) => {
    const bytes = Buffer.allocUnsafe(length)
    let filled = 0
    for (let count = 1; count > 0 && filled < length; filled += count)
      count = readSync(descriptor, bytes, filled, length - filled, null)
    return bytes.subarray(0, filled)
  }

export const windowsOf =
  (read: Reader): Windows =>
  () =>
    read(WINDOW_BYTES)

export function* each(next: Windows): Generator<Buffer> {
  for (let window = next(); window.length > 0; window = next()) yield window
}

/** Node would take 16 kB for each output, which for a small file costs as much as the work. */
const chunkFor = (bytes: number): number => bytes + constants.Z_MIN_CHUNK

const unpack = (packed: Buffer, dictionary: Buffer, likelyBytes: number): Buffer =>
  zstdDecompressSync(packed, { dictionary, chunkSize: chunkFor(likelyBytes), maxOutputLength: WINDOW_BYTES })

export function withDelta(base: Windows, delta: Reader): Windows {
  return () => {
    const head = delta(HEAD_BYTES)
    if (head.length === 0) return NOTHING
    const length = head.readUInt32LE()
    if (length > 2 * WINDOW_BYTES) throw new RangeError('a frame is too long')
    const dictionary = base()
    return length === 0 ? dictionary : unpack(delta(length), dictionary, dictionary.length + 4 * length)
  }
}

/** None if it would take `room` bytes or more. Throws rather than return a frame that does not give the window back. */
export function frameOf(window: Buffer, dictionary: Buffer, room: number): Buffer | undefined {
  const head = Buffer.alloc(HEAD_BYTES)
  if (window.equals(dictionary)) return head
  const params = { [constants.ZSTD_c_compressionLevel]: dictionary.length > 0 ? LEVEL : LEVEL_ALONE }
  const packed = zstdCompressSync(window, {
    dictionary,
    params,
    pledgedSrcSize: window.length,
    chunkSize: chunkFor(window.length),
  })
  if (HEAD_BYTES + packed.length >= room) return undefined
  if (!unpack(packed, dictionary, window.length).equals(window))
    throw new RangeError('a frame does not read back')
  head.writeUInt32LE(packed.length)
  return Buffer.concat([head, packed])
}
