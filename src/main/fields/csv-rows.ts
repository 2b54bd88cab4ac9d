// A table in delimited text. Edits are spliced in, so every other cell keeps its bytes, which no CSV writer promises.
import { formatCount } from '../../shared/text/format.ts'
import { ToolFailure } from '../engine/tool.ts'
import {
  type TextForm,
  UnencodableText,
  bomOf,
  decodePart,
  decodeText,
  encodePart,
} from '../workspace/text.ts'
import { MAX_TITLE_ROWS, headingsIn } from './layout.ts'
import type { CellWrite, RowEdit, Rows } from './rows.ts'

/** Each takes many times more memory than its bytes do. */
const MOST = { rows: 500_000, cells: 4_000_000 }
const DELIMITERS = [',', ';', '\t', '|']
/** Without the mark, Excel reads a file in the system's legacy encoding. */
const NEW_FORM: TextForm = { encoding: 'utf-8', bom: true }
const FORMULA = /^'*[=+\-@＝＋－＠]/

/** Its cells as they are stored, quotes and all. */
interface RawRow {
  cells: string[]
  end: string
}

/** It stops at a quote that is never closed. */
function rowsIn(name: string, raw: string, delimiter: string, most = Infinity): RawRow[] {
  const mark = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}`
  const cell = new RegExp(
    `((?: *"[^"]*(?:""[^"]*)*"(?!")|(?! *"))[^${mark}\\r\\n]*)(${mark}|\\r*\\n|\\r|$)`,
    'y',
  )
  const rows: RawRow[] = []
  const tooMany = (what: keyof typeof MOST) =>
    new ToolFailure(`${name} has more than ${formatCount(MOST[what])} ${what}. Split it up.`)
  let cells: string[] = []
  let count = 0
  while (rows.length < most && (cell.lastIndex < raw.length || cells.length > 0)) {
    const [, text, end] = cell.exec(raw) ?? []
    if (text === undefined || end === undefined) break
    if (++count > MOST.cells) throw tooMany('cells')
    cells.push(text)
    if (end === delimiter) continue
    if (rows.push({ cells, end }) > MOST.rows) throw tooMany('rows')
    cells = []
  }
  return rows
}

/** One byte a character wherever commas are bytes, so that even a byte that is in no encoding stays. */
function carrierOf(form: TextForm) {
  const carrier = /^utf-?(16|32)/.test(form.encoding) ? form : undefined
  const rawOf = (bytes: Buffer): string => (carrier ? decodePart(bytes, carrier) : bytes.toString('latin1'))
  const bytesOf = (raw: string): Buffer => (carrier ? encodePart(raw, carrier) : Buffer.from(raw, 'latin1'))
  const textOf = (raw: string): string => {
    const text = /\P{ASCII}/u.test(raw) ? decodePart(bytesOf(raw), form) : raw
    const bare = /^ *"(.*)" *$/s.exec(text)?.[1]?.replaceAll('""', '"') ?? text
    return FORMULA.test(bare) ? bare.replace(/^'/, '') : bare
  }
  return { rawOf, bytesOf, textOf }
}

function formOfTable(name: string, bytes?: Buffer): TextForm {
  const form = bytes?.length ? decodeText(bytes)?.form : NEW_FORM
  if (form) return form
  throw new ToolFailure(`${name} is not text, whatever its name.`)
}

export function csvRows(name: string, bytes: Buffer | undefined, headings: string[]): Rows {
  const form = formOfTable(name, bytes)
  const { rawOf, bytesOf, textOf } = carrierOf(form)
  const whole = rawOf(bytes?.subarray(bomOf(form).length) ?? Buffer.alloc(0))
  const [preamble = '', declared] = /^"?sep=(.)"?[^\r\n]*[\r\n]+/i.exec(whole) ?? []
  const raw = whole.slice(preamble.length)
  const lineOf = ({ cells }: RawRow, index: number) => ({
    row: index + 1,
    cells: cells.map(textOf),
    sumsTo: 0,
  })

  const scoreOf = (mark: string): number =>
    headingsIn(rowsIn(name, raw, mark, MAX_TITLE_ROWS).map(lineOf), headings)?.score ?? 0
  const choices = /\.tsv$/i.test(name) ? ['\t', ...DELIMITERS] : DELIMITERS
  const delimiter = declared ?? choices.reduce((best, mark) => (scoreOf(mark) > scoreOf(best) ? mark : best))
  const rows = rowsIn(name, raw, delimiter)
  const joined = (all: RawRow[]): string => all.map(({ cells, end }) => cells.join(delimiter) + end).join('')
  if (joined(rows).length < raw.length)
    throw new ToolFailure(`Row ${rows.length + 1} of ${name} has a " that is never closed.`)
  const lines = rows.map(lineOf)
  const lineEnd = rows.findLast(({ end }) => end)?.end ?? '\r\n'

  /** As its column's latest amount has it, or else as a spreadsheet that saves with this delimiter expects. */
  function decimalMark(column: number): string {
    const markIn = (cell = '') => /^[^\d\p{L}]*[\d ,.'’]*\d([.,])(\d\d?|\d{4,})\D*$/u.exec(cell)?.[1]
    const latest = lines.findLast(({ cells }) => markIn(cells[column]))
    return markIn(latest?.cells[column]) ?? (delimiter === ';' ? ',' : '.')
  }

  function stored({ column, kind, value }: CellWrite): string {
    const isText = kind === 'text'
    // An apostrophe keeps a spreadsheet from running a cell.
    const safe = isText && FORMULA.test(value) ? `'${value}` : value
    const text = isText ? safe : value.replace('.', decimalMark(column))
    // A spreadsheet may split on another delimiter than the file's, and find a formula after it.
    const needsQuotes = text.includes(delimiter) || (isText && /[",;\t\r\n]/.test(text))
    try {
      return rawOf(encodePart(needsQuotes ? `"${text.replaceAll('"', '""')}"` : text, form))
    } catch (error) {
      if (!(error instanceof UnencodableText)) throw error
      throw new ToolFailure(
        `${name} cannot take the row: ${error.message}. Spell the value without that, or have the table saved as UTF-8. Nothing was changed.`,
      )
    }
  }

  function filled(row: RawRow, writes: CellWrite[]): RawRow {
    const cells: (string | undefined)[] = [...row.cells]
    for (const write of writes) cells[write.column] = stored(write)
    return { ...row, cells: Array.from(cells, (cell = '') => cell) }
  }

  function edited({ layout, headings: added, row, cells }: RowEdit): Buffer {
    const all = [...rows]
    const change = (number: number, writes: CellWrite[]): RawRow =>
      (all[number - 1] = filled(all[number - 1] ?? { cells: [], end: lineEnd }, writes))
    change(layout.headingRow, added)
    if (row === undefined) {
      const above = change(layout.next.row - 1, [])
      above.end ||= lineEnd
      const blank = { cells: Array.from({ length: layout.width }, () => ''), end: lineEnd }
      all.splice(layout.next.row - 1, 0, filled(blank, cells ?? []))
    } else if (cells) change(row, cells)
    else {
      const emptied = [...layout.columns.values()].map((column): CellWrite => ({
        column,
        kind: 'text',
        value: '',
      }))
      // What the operator has put in other columns stays.
      if (change(row, emptied).cells.every((cell) => textOf(cell) === '')) all.splice(row - 1, 1)
    }
    return Buffer.concat([bomOf(form), bytesOf(preamble + joined(all))])
  }

  return { list: { sheet: '', lines, tables: [] }, edited: async (edit) => edited(edit) }
}
