// Whether a file is a list of records with the columns that a check names, and not a service's error.
import { foldedHeading } from '../../shared/task/fields.ts'
import { isRecord } from '../../shared/task/schema-parts.ts'
import { formatCount, formatList } from '../../shared/text/format.ts'
import { excessIn } from '../../shared/text/json-size.ts'
import { csvRows } from '../fields/csv-rows.ts'
import { headingsIn } from '../fields/layout.ts'
import { decodeText } from '../workspace/text.ts'

const NO_RECORDS = 'it has no records'

/** One for each line of a `.jsonl` file. Throws if it is not JSON. */
export function documentsIn(path: string, bytes: Buffer): unknown[] {
  const text = decodeText(bytes)?.text
  if (text === undefined) throw new Error('it is not text')
  const excess = excessIn(text)
  if (excess) throw new Error(excess)
  const documents = isByLine(path) ? (text.match(/\S[^\n]*/g) ?? ['']) : [text]
  return documents.map((document): unknown => JSON.parse(document))
}

const isByLine = (path: string): boolean => /\.(jsonl|ndjson)$/i.test(path)

function faultInList(records: unknown[], columns: string[]): string | undefined {
  for (const [place, record] of records.entries()) {
    const keys = new Set(isRecord(record) ? Object.keys(record).map(foldedHeading) : [])
    const missing = columns.filter((column) => !keys.has(foldedHeading(column)))
    if (missing.length > 0) return `record ${formatCount(place + 1)} lacks ${formatList(missing)}`
  }
  return records.length === 0 ? NO_RECORDS : undefined
}

function faultInTable(path: string, bytes: Buffer, columns: string[]): string | undefined {
  const { lines } = csvRows(path, bytes, columns).list
  const found = headingsIn(lines, columns)
  const missing = columns.filter((column) => !found?.columns.has(column))
  if (!found || missing.length > 0) return `its headings lack ${formatList(missing)}`
  const rows = lines.filter(({ row, cells }) => row > found.line.row && cells.some((cell) => cell.trim()))
  const last = Math.max(...found.columns.values())
  const short = rows.find(({ cells }) => cells.length <= last)
  if (short) return `row ${formatCount(short.row)} has too few cells`
  return rows.length === 0 ? NO_RECORDS : undefined
}

export function faultInRecords(path: string, bytes: Buffer, columns: string[]): string | undefined {
  if (/\.[ct]sv$/i.test(path)) return faultInTable(path, bytes, columns)
  const documents = documentsIn(path, bytes)
  const [whole] = documents
  // A service's answer usually wraps its list, as in {"orders": […], "next": null}.
  const wrapped = isRecord(whole) ? Object.values(whole) : [whole]
  const lists = isByLine(path) ? [documents] : wrapped.filter((value) => Array.isArray(value))
  const faults = lists.toSorted((a, b) => b.length - a.length).map((list) => faultInList(list, columns))
  return faults.includes(undefined) ? undefined : (faults[0] ?? NO_RECORDS)
}
