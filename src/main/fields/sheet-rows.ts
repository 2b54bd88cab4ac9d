// A table in a workbook: the visible sheet that has most of its headings.
import { addressOf } from '../../shared/text/cells.ts'
import { decoder } from '../documents/decoder.ts'
import type { CellInput } from '../documents/sheet-edit/messages.ts'
import { type List, headingsIn } from './layout.ts'
import type { CellWrite, Rows } from './rows.ts'

const NEW_LIST: List = { sheet: '', lines: [], tables: [] }
/** Some workbooks hold no date before this. */
const FIRST_DAY = '1904-01-01'

function inputOf({ kind, value }: CellWrite): CellInput {
  if (kind === 'date' && value >= FIRST_DAY) return { date: value }
  return kind === 'money' || kind === 'number' ? Number(value) : value
}

export async function sheetRows(name: string, given: Buffer | undefined, headings: string[]): Promise<Rows> {
  const bytes = given?.length ? given : undefined
  const lists = bytes ? await decoder.run('lists', { name, bytes }) : []
  const countIn = ({ lines }: List): number => headingsIn(lines, headings)?.columns.size ?? 0
  const [list = NEW_LIST] = lists.toSorted((a, b) => countIn(b) - countIn(a))
  return {
    list,
    async edited({ layout, headings: added, row: existing, cells: writes }, signal) {
      const row = existing ?? layout.next.row
      const at = (column: number, inRow = row): string => addressOf({ row: inRow, column: column + 1 })
      const cells: Record<string, CellInput> = {}
      for (const { column, value } of added) cells[at(column, layout.headingRow)] = value
      for (const write of writes ?? []) cells[at(write.column)] = inputOf(write)
      if (!writes) for (const column of layout.columns.values()) cells[at(column)] = null
      const request = {
        name,
        bytes,
        sheet: list.sheet || undefined,
        cells,
        amounts: writes?.flatMap(({ kind, column }) => (kind === 'money' ? [at(column)] : [])),
        newRow: existing ? undefined : { ...layout.next, first: layout.headingRow + 1, width: layout.width },
      }
      return Buffer.from((await decoder.run('editSheet', request, signal)).bytes)
    },
  }
}
