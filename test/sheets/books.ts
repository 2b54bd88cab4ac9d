// Small workbooks to edit, and ways to look inside the result.
import { TextWriter, Uint8ArrayReader, ZipReader } from '@zip.js/zip.js'
import { openArchive } from '../../src/main/documents/archive.ts'
import { editWorkbook } from '../../src/main/documents/sheet-edit/edit.ts'
import { openWorkbook } from '../../src/main/documents/workbook/workbook.ts'
import { columnLetters, addressOf } from '../../src/shared/text/cells.ts'
import { zipOf } from '../documents/samples.ts'

export const f = (formula: string, value?: number) => ({ formula, ...(value !== undefined && { value }) })

function cellXml(cell, address: string): string {
  if (cell === null) return ''
  if (typeof cell === 'string') return `<c r="${address}" t="inlineStr"><is><t>${cell}</t></is></c>`
  if (typeof cell === 'boolean') return `<c r="${address}" t="b"><v>${Number(cell)}</v></c>`
  if (typeof cell === 'number') return `<c r="${address}" s="1"><v>${cell}</v></c>`
  const formula = cell.formula.replaceAll('&', '&amp;').replaceAll('<', '&lt;')
  return `<c r="${address}"><f>${formula}</f>${'value' in cell ? `<v>${cell.value}</v>` : ''}</c>`
}

export const data = (rows: unknown[][]): string =>
  `<sheetData>${rows
    .map(
      (row, y) =>
        `<row r="${y + 1}">${row.map((cell, x) => cellXml(cell, columnLetters(x + 1) + (y + 1))).join('')}</row>`,
    )
    .join('')}</sheetData>`

export const links = (...targets: string[][]) =>
  `<Relationships>${targets.map(([type, target], at) => `<Relationship Id="rId${at + 1}" Type="x/${type}" Target="${target}"/>`).join('')}</Relationships>`

/** Style 1 has two decimals, 2 is a date and 3 is unlocked. `table` is on the first sheet. */
export function book(sheets: Record<string, string>, { head = '', tail = '', table = '', parts = {} } = {}) {
  const names = Object.keys(sheets)
  return zipOf({
    '[Content_Types].xml': '<Types><Override PartName="/xl/calcChain.xml" ContentType="chain"/></Types>',
    '_rels/.rels': links(['officeDocument', 'xl/workbook.xml']),
    'xl/workbook.xml': `<workbook>${head}<sheets>${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="rId${at + 1}"/>`).join('')}</sheets>${tail}</workbook>`,
    'xl/_rels/workbook.xml.rels': links(
      ...names.map((_, at) => ['worksheet', `s${at + 1}.xml`]),
      ['styles', 'styles.xml'],
      ['calcChain', 'calcChain.xml'],
    ),
    'xl/calcChain.xml': '<calcChain/>',
    'xl/styles.xml':
      '<styleSheet><cellXfs count="4"><xf/><xf numFmtId="2" fontId="1"/><xf numFmtId="15"/><xf><protection locked="0"/></xf></cellXfs></styleSheet>',
    ...Object.fromEntries(
      names.map((name, at) => [`xl/s${at + 1}.xml`, `<worksheet>${sheets[name]}</worksheet>`]),
    ),
    ...(table && { 'xl/_rels/s1.xml.rels': links(['table', 'table.xml']), 'xl/table.xml': table }),
    ...parts,
  })
}

export async function partsOf(bytes: Uint8Array): Promise<Record<string, string>> {
  const zip = new ZipReader(new Uint8ArrayReader(new Uint8Array(bytes)), {
    useWebWorkers: false,
    checkSignature: true,
  })
  const parts = {}
  for (const entry of await zip.getEntries())
    if (!entry.directory) parts[entry.filename] = await entry.getData(new TextWriter())
  return parts
}

export const NONE = 'not calculated'

/** By `Sheet!A1`, and for the first sheet by `A1` too. */
export async function cellsOf(bytes: Uint8Array) {
  const workbook = await openWorkbook(await openArchive(bytes))
  const values: Record<string, unknown> = {}
  const formulas: Record<string, string> = {}
  for (const [index, sheet] of workbook.sheets.entries())
    for (const row of await workbook.rowsOf(sheet))
      for (const { value, formula, ...place } of row.cells())
        for (const key of [`${sheet.name}!${addressOf(place)}`, ...(index === 0 ? [addressOf(place)] : [])]) {
          if (value.type !== 'empty') values[key] = 'value' in value ? value.value : NONE
          if (formula) formulas[key] = formula.text
        }
  return { values, formulas }
}

export async function edit(given: Uint8Array | Promise<Uint8Array> | undefined, cells, sheet?: string) {
  const { bytes, note } = await editWorkbook({ name: 'book.xlsx', bytes: await given, sheet, cells })
  const parts = await partsOf(bytes)
  return { bytes, note, parts, xml: parts['xl/s1.xml'], ...(await cellsOf(bytes)) }
}
