import { isUtf8 } from 'node:buffer'
import { readFileSync, statSync } from 'node:fs'
import { Refusal } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { type StoredEvent, eventOfLine } from '../store/chain.ts'
import { decodeText } from '../workspace/text.ts'

const MAX_SAVED_LOG_BYTES = 500_000_000

export function readLogFile(file: string, mostBytes: number): Buffer {
  const stats = statSync(file, { throwIfNoEntry: false })
  if (!stats?.isFile()) throw new Refusal(`There is no file ${file}.`)
  if (stats.size > mostBytes)
    throw new Refusal(`${file} is over the limit of ${formatBytes(mostBytes)} for a saved log.`)
  return readFileSync(file)
}

/** A saved log, also as a Windows shell or an editor leaves it: with a BOM, as UTF-16 or with CRLF. */
export function savedEventsIn(bytes: Buffer): Iterable<StoredEvent> {
  // The last line may be cut in the middle of a character, which must not pass for another encoding.
  const isPlain = isUtf8(bytes.subarray(0, bytes.lastIndexOf('\n')))
  const text = (isPlain ? undefined : decodeText(bytes)?.text) ?? bytes.toString()
  return {
    *[Symbol.iterator]() {
      for (const [line] of text.matchAll(/\S[^\n]*/g)) yield eventOfLine(line.trimEnd())
    },
  }
}

export const readSavedLog = (file: string): Iterable<StoredEvent> =>
  savedEventsIn(readLogFile(file, MAX_SAVED_LOG_BYTES))
