import { readFileSync, statSync } from 'node:fs'
import { Refusal } from '../../shared/errors.ts'
import { formatBytes } from '../../shared/format.ts'
import { type StoredEvent, eventOfLine } from '../store/chain.ts'
import { decodeText } from '../workspace/text.ts'

export const MAX_SAVED_LOG_BYTES = 500_000_000

/** A saved log, also as a Windows shell or an editor leaves it: with a BOM, as UTF-16 or with CRLF. */
export function readSavedLog(file: string): StoredEvent[] {
  const stats = statSync(file, { throwIfNoEntry: false })
  if (!stats?.isFile()) throw new Refusal(`There is no file ${file}.`)
  if (stats.size > MAX_SAVED_LOG_BYTES)
    throw new Refusal(`${file} is over the limit of ${formatBytes(MAX_SAVED_LOG_BYTES)} for a saved log.`)
  const bytes = readFileSync(file)
  const text = decodeText(bytes)?.text ?? bytes.toString()
  return text.split('\n').flatMap((line) => (line.trim() ? [eventOfLine(line.trim())] : []))
}
