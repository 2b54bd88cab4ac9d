import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { lstat, open, type FileHandle } from 'node:fs/promises'
import iconv from 'iconv-lite'
import { formatBytes, formatCount } from '../../shared/text/format.ts'
import { kindOf, type Kind } from './file-kind.ts'
import { ToolFailure } from '../engine/tool.ts'
import type { Place } from './confine.ts'
import { READ_FLAGS } from './files.ts'
import { withLf } from './line-ends.ts'
import { decodeText, firstNonAscii, formOf, isReadable, SAMPLE_BYTES, sampleStart } from './text.ts'

/** A file that is changed has to fit in memory several times over. */
export const MAX_CHANGED_BYTES = 16_000_000
const CHUNK_BYTES = 256 * 1024

/** A crash can leave more NULs in a log than a page holds. */
const withNulsCounted = (text: string): string =>
  text.includes('\0') ? text.replace(/\0{32,}/g, (run) => `[${formatCount(run.length)} NUL bytes]`) : text

export class NotText extends ToolFailure {
  constructor({ relative }: Place, size: number) {
    super(`${relative} is not a text file (${formatBytes(size)} of binary data).`)
  }
}

/** A PDF can be all ASCII, and would otherwise pass for text. */
export class IsDocument extends ToolFailure {
  readonly kind: Kind

  constructor({ relative }: Place, kind: Kind) {
    super(`${relative} is a picture, PDF, Office file or archive, not a text file. Try read_file.`)
    this.kind = kind
  }
}

export async function openFile({ absolute, relative }: Place): Promise<{ handle: FileHandle; size: number }> {
  // Merely opening a pipe or a device can wait for ever or have an effect.
  const stats = await lstat(absolute)
  if (stats.isDirectory())
    throw new ToolFailure(`${relative} is a folder. Use list_files to see what is in it.`)
  if (!stats.isFile()) throw new ToolFailure(`${relative} is a pipe, socket or device, not a regular file.`)
  const handle = await open(absolute, READ_FLAGS)
  return { handle, size: stats.size }
}

/** Fewer bytes than `length` are the whole file. */
export async function readStart(place: Place, length: number): Promise<Buffer> {
  const { handle } = await openFile(place)
  try {
    const buffer = Buffer.alloc(Math.min(length, fstatSync(handle.fd).size))
    let filled = 0
    while (filled < buffer.length) {
      const { bytesRead } = await handle.read(buffer, filled, buffer.length - filled, filled)
      if (bytesRead === 0) break
      filled += bytesRead
    }
    return buffer.subarray(0, filled)
  } finally {
    await handle.close()
  }
}

export async function readWhole(place: Place, most = MAX_CHANGED_BYTES, use = 'changed'): Promise<Buffer> {
  const { handle, size } = await openFile(place)
  try {
    if (size <= most) return await handle.readFile()
    throw new ToolFailure(
      `${place.relative} is ${formatBytes(size)}; a file over ${formatBytes(most)} cannot be ${use}.`,
    )
  } finally {
    await handle.close()
  }
}

/**
 * The text of a regular file that is one piece long, or undefined for a longer one. It is synchronous
 * because, over many small files, the trips to the thread pool cost several times more than the reading.
 */
export function readSmallText(place: Place): string | undefined {
  const descriptor = openSync(place.absolute, READ_FLAGS)
  try {
    const { size } = fstatSync(descriptor)
    if (size > CHUNK_BYTES) return undefined
    const buffer = Buffer.allocUnsafe(size)
    const bytes = buffer.subarray(0, readSync(descriptor, buffer))
    const kind = kindOf(bytes)
    if (kind) throw new IsDocument(place, kind)
    const decoded = decodeText(bytes)
    if (!decoded) throw new NotText(place, size)
    return withNulsCounted(withLf(decoded.text))
  } finally {
    closeSync(descriptor)
  }
}

/** A file's text in pieces, with every line end as `\n`. Memory does not grow with the file. */
export async function* streamText(place: Place, signal?: AbortSignal): AsyncGenerator<string> {
  const { handle, size } = await openFile(place)
  const read: Read = async (position, most) => {
    if (position >= size) return Buffer.alloc(0)
    const buffer = Buffer.allocUnsafe(Math.min(most, size - position))
    return buffer.subarray(0, (await handle.read(buffer, 0, buffer.length, position)).bytesRead)
  }
  try {
    yield* textPieces(read, size, place, signal)
  } finally {
    await handle.close()
  }
}

/** The same, of a file that has been read whole. */
export const textIn = (bytes: Buffer, place: Place): AsyncGenerator<string> =>
  textPieces((position, most) => bytes.subarray(position, position + most), bytes.length, place)

type Read = (position: number, most: number) => Promise<Buffer> | Buffer

async function* textPieces(
  read: Read,
  size: number,
  place: Place,
  signal?: AbortSignal,
): AsyncGenerator<string> {
  let afterCr = false
  for await (const piece of decodedPieces(read, size, place)) {
    signal?.throwIfAborted()
    yield withNulsCounted(withLf(afterCr && piece.startsWith('\n') ? piece.slice(1) : piece))
    afterCr = piece.endsWith('\r')
  }
}

async function* decodedPieces(read: Read, size: number, place: Place): AsyncGenerator<string> {
  let decoder: ReturnType<typeof iconv.getDecoder> | undefined
  let position = 0
  // NULs alone do not tell whether a file is text.
  let unjudged: string | undefined = ''
  let chunk = await read(0, CHUNK_BYTES)
  const kind = kindOf(chunk)
  if (kind) throw new IsDocument(place, kind)
  for (; chunk.length > 0; chunk = await read(position, CHUNK_BYTES)) {
    const first = decoder ? -1 : firstNonAscii(chunk)
    if (first >= 0) {
      const { encoding, bom } = formOf(await read(sampleStart(position + first), SAMPLE_BYTES))
      decoder = iconv.getDecoder(encoding, { stripBOM: bom })
    }
    const text = decoder ? decoder.write(chunk) : chunk.toString('latin1')
    position += chunk.length
    if (unjudged === undefined) {
      yield text
      continue
    }
    unjudged += text
    if (!/[^\0]/.test(text) && position < Math.min(size, MAX_CHANGED_BYTES)) continue
    if (!isReadable(unjudged)) throw new NotText(place, size)
    yield unjudged
    unjudged = undefined
  }
  yield decoder?.end() ?? ''
}
