// Edits the cells of one sheet: checks them, recalculates what depends on them, and splices all that into the file.
import { addressOf, WHOLE_SHEET } from '../../../shared/text/cells.ts'
import { ToolFailure } from '../../engine/tool.ts'
import { openArchive } from '../archive.ts'
import { openWorkbook, type Workbook } from '../workbook/workbook.ts'
import { givesDate } from './formulas/dated.ts'
import { recalculate } from './formulas/recalculate.ts'
import { typedFormula } from './formulas/typed.ts'
import { Unsure } from './formulas/values.ts'
import { writesOf } from './input.ts'
import { insertRow } from './insert-row.ts'
import { likeRowAbove } from './list.ts'
import { loadBook } from './load.ts'
import type { Edit, Edited } from './messages.ts'
import {
  type Book,
  Computed,
  type Entry,
  isSameValue,
  keyOf,
  refuse,
  Refused,
  sameName,
  type Sheet,
  type Site,
  type Write,
} from './model.ts'
import { pivotsOn, refuseFixedCells, replaceArraysWhole } from './obstacles.ts'
import { Parts } from './parts.ts'
import { type CellChange, notesOn } from './report.ts'
import { type Patch, SheetXml } from './sheet-xml.ts'
import { addSheet, allowSpills, newWorkbook, recalculateOnOpening } from './structure.ts'
import { Styles } from './styles.ts'
import { TableEdit } from './tables.ts'

export async function editWorkbook(request: Edit): Promise<Edited> {
  try {
    return await edited({ ...request, bytes: await withRoom(request) })
  } catch (error) {
    if (!(error instanceof Refused)) throw error
    throw new ToolFailure(`Cannot edit ${request.name}: ${error.message}. Nothing was changed.`)
  }
}

async function withRoom({ bytes, sheet: wanted, newRow }: Edit): Promise<Edit['bytes']> {
  if (!bytes || !newRow?.isInserted) return bytes
  const archive = await openArchive(bytes)
  const workbook = await openWorkbook(archive)
  const book = await loadBook(archive, workbook)
  const parts = new Parts(archive, workbook.part)
  const sheet = sheetNamed(wanted, workbook, book) ?? refuse(`it has no sheet ${wanted}`)
  await insertRow(archive, parts, book, { ...newRow, sheet })
  return parts.pack(bytes)
}

async function edited(request: Edit): Promise<Edited> {
  const { name, bytes: given, sheet: wanted, newRow } = request
  const bytes = given ?? (await newWorkbook(wanted ?? 'Sheet1', /\.xlsm$/i.test(name)))
  const archive = await openArchive(bytes)
  const workbook = await openWorkbook(archive)
  const book = await loadBook(archive, workbook)
  const parts = new Parts(archive, workbook.part)
  const styles = await Styles.open(parts, workbook.styles)
  const existing = sheetNamed(wanted, workbook, book)
  const others = book.sheets
    .map((each) => each.name)
    .slice(0, 20)
    .join(', ')
  const sheet = existing ?? (await addSheet(parts, book, wanted ?? 'Sheet1'))
  const xml = new SheetXml(await parts.read(sheet.part))

  const writes = writesOf(request, sheet, book)
  const typed = [...writes.values()]
  const pivots = await pivotsOn(sheet, archive)
  refuseFixedCells(typed, xml, styles, pivots)
  replaceArraysWhole(writes, sheet)
  if (newRow) likeRowAbove(writes, newRow, sheet, book)
  const tables = book.tables
    .filter(({ area }) => area.sheet === sheet)
    .map((table) => new TableEdit(table, book, writes))
  for (const table of tables) table.plan(xml.isProtected ? [WHOLE_SHEET] : [...xml.merged, ...pivots])
  // Only now is it known which table a formula is in.
  for (const write of typed.flatMap((each) => writes.get(keyOf(each)) ?? []))
    if (write.entry instanceof Computed) write.entry = typedFormula(write.entry.formula, write.entry, book)

  const written = await put(writes, sheet, book, xml, styles)
  const grown = tables.filter(({ hasGrown }) => hasGrown).map(({ table }) => table)
  if (existing && written.length + grown.length === 0) return { bytes, note: '', written: [], replaced: [] }
  const xmls = new Map([[sheet, xml]])
  const results = await recalculated(book, written, grown, xmls, parts, styles)
  const changes = [...written, ...results]
  for (const [each, ofSheet] of Map.groupBy(changes, (change) => change.sheet)) {
    const patches = ofSheet.flatMap((change) => change.patch() ?? [])
    if (workbook.mayHaveStandIns && patches.length > 0)
      for (const patch of withoutStandIns(each, patches)) patches.push(patch)
    const source = xmls.get(each)
    if (source && patches.length > 0) parts.write(each.part, source.spliced(patches, each))
  }
  for (const table of tables) await parts.update(table.table.part, 'table', (element) => table.apply(element))
  if (written.some(({ after }) => after instanceof Computed && after.array?.kind === 'spill'))
    await allowSpills(parts)
  // Excel makes the chain again, but offers a repair if it lists a cell that has no formula.
  if (written.some(({ before, after }) => before instanceof Computed || after instanceof Computed))
    await parts.remove('calcChain')
  await recalculateOnOpening(parts)

  const created = existing ? [] : [`Created the sheet ${sheet.name}, after ${others}.`]
  const structure = [...created, ...tables.flatMap(({ notes }) => notes)]
  const hasPivots = (await parts.linked('pivotCacheDefinition')) !== undefined
  const pivotNote = hasPivots ? ['Pivot tables keep their old figures until a person refreshes them.'] : []
  return {
    bytes: await parts.pack(bytes),
    note: [`Sheet: ${sheet.name}.`, ...structure, ...notesOn(changes, sheet, book), ...pivotNote].join('\n'),
    written: written.map((change) => ({
      cell: `${sheet.name}!${addressOf(change)}`,
      wasFilled: change.before !== null,
    })),
    replaced: written
      .map(({ before, after }) => ({ before: textIn(before), after: textIn(after) }))
      .filter(({ before }) => before !== ''),
  }
}

/** The zeros that stand for results are known only by there being no other, so they go when a true one comes. */
function withoutStandIns(sheet: Sheet, patches: Patch[]): Patch[] {
  const patched = new Set(patches.map(keyOf))
  return sheet
    .computed()
    .filter((cell) => cell.value === undefined && !patched.has(keyOf(cell)))
    .map(({ row, column }) => ({ row, column, value: undefined }))
}

const textIn = (entry: Entry): string =>
  entry instanceof Computed ? entry.formula : typeof entry === 'string' ? entry : ''

function sheetNamed(name: string | undefined, workbook: Workbook, book: Book): Sheet | undefined {
  const { sheets } = workbook
  const indexBy = (tidied: (text: string) => string) =>
    sheets.findIndex((each) =>
      name === undefined ? each.type === 'worksheet' : sameName(tidied(each.name), tidied(name)),
    )
  // Nobody sees a space at the end of a name.
  const index = indexBy(String) >= 0 ? indexBy(String) : indexBy((text) => text.trim())
  const found = sheets[index]
  if (found && found.type !== 'worksheet') refuse(`${found.name} is a chart or a macro, not a sheet of cells`)
  return book.sheets[index]
}

interface Spliced extends CellChange {
  /** Asked for once the values are known. */
  patch(): Patch | undefined
}

/** Puts the writes into the model, and leaves out those that would change nothing. */
async function put(
  writes: Map<number, Write>,
  sheet: Sheet,
  book: Book,
  xml: SheetXml,
  styles: Styles,
): Promise<Spliced[]> {
  const changes: Spliced[] = []
  const restyled = new Map<number, number>()
  const showsDate = (site: Site) =>
    site.sheet === sheet && styles.showsDay(restyled.get(keyOf(site)) ?? xml.styleAt(site))
  for (const [key, { row, column, entry, date, isAmount, styledAs = row, losesNothing }] of [
    ...writes,
  ].toSorted(([a], [b]) => a - b)) {
    const [before, own] = [sheet.at(row, column), xml.styleAt({ row, column })]
    const taken =
      before === null ? xml.styleAt({ row: styledAs, column }) || own : xml.styleAt({ row: styledAs, column })
    const isDated = entry instanceof Computed && styles.isGeneral(taken) && givesDate(entry, book, showsDate)
    const plain = isAmount ? await styles.forAmount(taken) : taken
    const style = date || isDated ? await styles.forDate(taken, date ?? 'day') : plain
    restyled.set(key, style)
    if (style === own && isSameValue(before, entry)) continue
    sheet.put({ row, column }, entry)
    changes.push({
      sheet,
      row,
      column,
      before: losesNothing ? null : before,
      after: entry,
      isWritten: true,
      format: () => styles.formatOf(style),
      patch: () => ({ row, column, entry, style }),
    })
  }
  return changes
}

async function recalculated(
  book: Book,
  written: Spliced[],
  grown: Book['tables'],
  xmls: Map<Sheet, SheetXml>,
  parts: Parts,
  styles: Styles,
): Promise<Spliced[]> {
  const typed = new Map(written.map((change) => [change.after, change]))
  const changes: Spliced[] = []
  for (const [cell, outcome] of recalculate(book, written, grown)) {
    const { sheet, row, column } = cell
    const before = new Computed(cell, cell.formula, cell.value)
    const doubt = outcome instanceof Unsure ? outcome : undefined
    cell.value = outcome instanceof Unsure ? undefined : outcome
    const write = typed.get(cell)
    if (write) {
      write.doubt = doubt
      continue
    }
    const xml = xmls.get(sheet) ?? new SheetXml(await parts.read(sheet.part))
    xmls.set(sheet, xml)
    changes.push({
      sheet,
      row,
      column,
      before,
      after: cell,
      isWritten: false,
      doubt,
      format: () => styles.formatOf(xml.styleAt(cell)),
      patch: () => (isSameValue(before.value, cell.value) ? undefined : { row, column, value: cell.value }),
    })
  }
  return changes
}
