// Events are much alike, and take a third of the room when they are compressed together. So the row of every 64th
// takes in the rows before it, byte for byte, as its `pack`. A log's first and last events always have rows.
//
//   pack = Zstandard of, for each event in order: its hash, its stored JSON and "\n"
//
// Stores hold this format, so a change to it needs a migration.
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib'
import type { StoredEvent } from './chain.ts'

export const PACK_EVERY = 64
/** Bounds what it costs to read one event. Half of the ballast, so that a pack cannot use up an ending's room. */
export const MAX_PACK_BYTES = 256 * 1024
const HASH_LENGTH = 64
const NEWLINE = 10
/** A damaged pack reads as one empty event, which fails where a damaged row would and which `verify` names. */
const DAMAGED = Buffer.of(NEWLINE)

export interface NumberedEvent extends StoredEvent {
  seq: number
}

/** The events that come just before `seq`. Each is decoded only when it is asked for. */
export class Pack {
  readonly first: number
  readonly #bytes: Buffer
  readonly #starts = [0]

  constructor(packed: Uint8Array, seq: number) {
    this.#bytes = decompressed(packed)
    for (let end = -1; (end = this.#bytes.indexOf(NEWLINE, end + 1)) >= 0;) this.#starts.push(end + 1)
    this.first = seq - (this.#starts.length - 1)
  }

  at(seq: number): NumberedEvent | undefined {
    const [start, next] = [this.#starts[seq - this.first], this.#starts[seq - this.first + 1]]
    if (start === undefined || next === undefined) return undefined
    const hash = this.#bytes.toString('latin1', start, start + HASH_LENGTH)
    return { seq, hash, body: this.#bytes.toString('utf8', start + HASH_LENGTH, next - 1) }
  }

  *from(seq: number): Generator<NumberedEvent> {
    for (let event = this.at(Math.max(seq, this.first)); event; event = this.at(event.seq + 1)) yield event
  }
}

function decompressed(packed: Uint8Array): Buffer {
  try {
    const bytes = zstdDecompressSync(packed, {
      chunkSize: MAX_PACK_BYTES / 4,
      maxOutputLength: MAX_PACK_BYTES,
    })
    return bytes.at(-1) === NEWLINE ? bytes : DAMAGED
  } catch {
    return DAMAGED
  }
}

/** The room that an event takes in a pack, before it is compressed. */
export const packedBytesOf = (bodyBytes: number): number => HASH_LENGTH + bodyBytes + 1

/** Nothing, unless it gives back these very events as the ones before `seq`. */
export function packOf(events: NumberedEvent[], seq: number): Buffer | undefined {
  const packed = zstdCompressSync(events.map(({ hash, body }) => `${hash}${body}\n`).join(''))
  const pack = new Pack(packed, seq)
  const isKept = ({ seq: its, hash, body }: NumberedEvent): boolean => {
    const read = pack.at(its)
    return read?.hash === hash && read.body === body
  }
  return pack.first === seq - events.length && events.every(isKept) ? packed : undefined
}
