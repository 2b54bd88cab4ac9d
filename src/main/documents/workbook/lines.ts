import type { Archive } from '../archive.ts'
import { tableRow } from '../table-row.ts'
import { cellText } from './values.ts'
import { openWorkbook } from './workbook.ts'

export async function* workbookLines(archive: Archive): AsyncGenerator<string> {
  const workbook = await openWorkbook(archive)
  for (const [index, sheet] of workbook.sheets.entries()) {
    const hidden = sheet.state === 'visible' ? '' : ', hidden'
    yield `[Sheet ${index + 1} of ${workbook.sheets.length}${hidden}: ${sheet.name}]\n`
    let lastShown = 0
    for (const row of await workbook.rowsOf(sheet)) {
      if (!row.isFilled) continue
      const cells: string[] = []
      for (const cell of row.cells()) cells[cell.column - 1] = cellText(cell)
      if (row.number > lastShown + 1) yield `[Empty until row ${row.number}]\n`
      lastShown = row.number
      yield `${tableRow(cells)}\n`
    }
  }
}
