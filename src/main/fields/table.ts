// The table of a job with fields, which may be the operator's own ledger. An item's row is known by its `file`.
import { readValue } from '../../shared/task/field-values.ts'
import { FILE_HEADING, type FieldKind, type Fields, type Values } from '../../shared/task/fields.ts'
import { isWorkbookName } from '../../shared/task/file-kinds.ts'
import { formatList } from '../../shared/text/format.ts'
import { ToolFailure } from '../engine/tool.ts'
import { type Place, confine } from '../workspace/confine.ts'
import { orMissing, systemCause } from '../workspace/files.ts'
import { readWhole } from '../workspace/read.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { csvRows } from './csv-rows.ts'
import { type Layout, MAX_TITLE_ROWS, layoutOf } from './layout.ts'
import type { CellWrite, Rows } from './rows.ts'
import { sheetRows } from './sheet-rows.ts'

export type Folder = Pick<Workspace, 'root' | 'seenAt'>

export interface Row {
  number: number
  cells: string[]
}

function holds(cell: string, kind: FieldKind, value: string): boolean {
  const reading = readValue(kind, cell)
  return 'value' in reading && reading.value === value
}

/** A spreadsheet that saves the table again writes dates and numbers in its own way. */
function mayHold(cell: string, kind: FieldKind, value: string): boolean {
  if (holds(cell, kind, value)) return true
  if (kind === 'text') return /^\d+$/.test(cell) && cell === value.replace(/^0+/, '')
  if (kind !== 'date') return cell.replace(',', '.') === value
  if (/\p{L}/u.test(cell)) return Date.parse(`${cell} UTC`) === Date.parse(value)
  const [year = 0, month, day] = value.split('-').map(Number)
  const parts = cell.match(/\d+/g)?.map(Number).join()
  return [year, year % 100].some((each) =>
    [
      [each, month, day],
      [day, month, each],
      [month, day, each],
    ].some((order) => order.join() === parts),
  )
}

const keyOf = (file: string): string => file.trim().normalize()

export class Table {
  readonly place: Place
  /** Undefined if it is yet to be made. */
  readonly bytes: Buffer | undefined
  readonly #fields: Fields
  readonly #rows: Rows
  readonly #layout: Layout
  readonly #byFile = new Map<string, Row>()

  constructor(place: Place, bytes: Buffer | undefined, fields: Fields, rows: Rows, layout: Layout) {
    this.place = place
    this.bytes = bytes
    this.#fields = fields
    this.#rows = rows
    this.#layout = layout
    for (const { row: number, cells } of rows.list.lines)
      if (number > layout.headingRow)
        this.#byFile.set(keyOf(this.#cell(cells, FILE_HEADING)), { number, cells })
  }

  get lacksHeadings(): boolean {
    return this.#layout.missing.length > 0
  }

  /** As they will be once a row has been written. */
  get headings(): string[] {
    const { headingRow, missing } = this.#layout
    const own = this.#rows.list.lines.find(({ row }) => row === headingRow)?.cells ?? []
    return [...own.filter((cell) => cell.trim()), ...missing]
  }

  rowOf(file: string): Row | undefined {
    return this.#byFile.get(keyOf(file))
  }

  /** What the row has, for each field in which it does not have these values. */
  differences({ cells }: Row, values: Values): Values {
    const differing = Object.entries(this.#fields).flatMap(([field, kind]) => {
      const cell = this.#cell(cells, field)
      return mayHold(cell, kind, values[field] ?? '') ? [] : [[field, cell] as const]
    })
    return Object.fromEntries(differing)
  }

  /** The table's bytes with this row replaced, or with a new one. A cell that gets no value, or has it, stays. */
  async with(row: Row | undefined, file: string, values: Values, signal?: AbortSignal): Promise<Buffer> {
    const cells = Object.entries(values).flatMap(([field, value]) => {
      const kind = this.#fields[field] ?? 'text'
      return row && holds(this.#cell(row.cells, field), kind, value) ? [] : [this.#write(field, kind, value)]
    })
    if (!row || this.rowOf(file) !== row) cells.push(this.#write(FILE_HEADING, 'text', file))
    if (cells.length === 0 && this.bytes) return this.bytes
    const headings = this.#layout.missing.map((name) => this.#write(name, 'text', name))
    return this.#rows.edited({ layout: this.#layout, headings, row: row?.number, cells }, signal)
  }

  without(row: Row): Promise<Buffer> {
    return this.#rows.edited({ layout: this.#layout, headings: [], row: row.number })
  }

  #write(heading: string, kind: FieldKind, value: string): CellWrite {
    return { column: this.#layout.columns.get(heading) ?? 0, kind, value }
  }

  #cell(cells: string[], heading: string): string {
    return cells[this.#layout.columns.get(heading) ?? -1] ?? ''
  }
}

/** `known` is an earlier reading, which stands if the bytes are the same. */
export async function readTable(folder: Folder, name: string, fields: Fields, known?: Table): Promise<Table> {
  const place = await confine(folder, name)
  const bytes = await orMissing(readWhole(place)).catch((error: unknown) => {
    const cause = systemCause(error)
    throw cause ? new ToolFailure(`Cannot read ${name}: ${cause}.`) : error
  })
  if (bytes && known?.bytes?.equals(bytes)) return known
  const headings = [FILE_HEADING, ...Object.keys(fields)]
  const rows = await (isWorkbookName(name) ? sheetRows : csvRows)(name, bytes, headings)
  const layout = layoutOf(rows.list, headings)
  if (layout) return new Table(place, bytes, fields, rows, layout)
  throw new ToolFailure(
    `${name} has none of the headings ${formatList(headings)} in its first ${MAX_TITLE_ROWS} rows. Name the fields after its columns, or choose another table.`,
  )
}
