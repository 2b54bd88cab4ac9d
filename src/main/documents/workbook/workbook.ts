import type { Archive } from '../archive.ts'
import { Unreadable } from '../messages.ts'
import { elementsOf, isOn } from '../xml.ts'
import { parseSheet, type Row, type Shared, type SheetContents } from './rows.ts'
import { sharedStrings, unescaped } from './strings.ts'
import { stylesOf } from './styles.ts'

export interface Sheet {
  name: string
  /** Undefined for a module of macros, which old workbooks list among their sheets. */
  part: string | undefined
  /** Such as `worksheet` or `chartsheet`. */
  type: string
  state: 'visible' | 'hidden' | 'veryHidden'
}

export interface DefinedName {
  name: string
  /** Without `=`. */
  formula: string
  /** The index of the only sheet on which it is known. */
  sheet: number | undefined
  isHidden: boolean
}

export interface Workbook extends Shared {
  part: string
  sheets: Sheet[]
  names: DefinedName[]
  /** Each of these two unpacks the sheet again. */
  contentsOf(sheet: Sheet): Promise<SheetContents>
  rowsOf(sheet: Sheet): Promise<Generator<Row>>
}

export async function openWorkbook(archive: Archive): Promise<Workbook> {
  const part = (await archive.linksOf('')).find(({ type }) => type === 'officeDocument')?.part
  const contents = part?.endsWith('.xml') ? await archive.read(part) : undefined
  const elements = [...elementsOf(contents, 'fileVersion', 'calcPr', 'workbookPr', 'sheet', 'definedName')]
  const named = (wanted: string) => elements.filter(({ name }) => name === wanted)
  if (part === undefined || named('sheet').length === 0) throw new Unreadable('it is not an .xlsx workbook')
  const links = await archive.linksOf(part)
  const linked = async (type: string) => {
    const link = links.find((each) => each.type === type)
    // Some programs link to shared strings that they leave out, having none.
    const isLeftOut = type === 'sharedStrings' && !archive.has(link?.part ?? '')
    return link && !isLeftOut ? archive.read(link.part) : undefined
  }
  const shared: Shared = {
    countsFrom1904: named('workbookPr').some(({ attributes }) => isOn(attributes.date1904)),
    // XlsxWriter, which pandas uses, signs as Excel 2007 and asks for a calculation on opening.
    mayHaveStandIns:
      named('fileVersion').some(({ attributes }) => attributes.rupBuild === '4505') &&
      named('calcPr').some(({ attributes }) => isOn(attributes.fullCalcOnLoad)),
    styles: stylesOf(await linked('styles')),
    stringAt: sharedStrings(await linked('sharedStrings')),
  }
  const contentsOf = async (sheet: Sheet) =>
    parseSheet(sheet.part === undefined ? new Uint8Array() : await archive.read(sheet.part), shared)
  return {
    ...shared,
    part,
    sheets: named('sheet').map(({ attributes: { name = '', id, state } }) => {
      const link = links.find((each) => each.id === id)
      return {
        name: unescaped(name),
        part: link?.part,
        type: link?.type ?? 'module',
        state: state === 'hidden' || state === 'veryHidden' ? state : 'visible',
      }
    }),
    names: named('definedName').map(({ attributes: { name = '', localSheetId, hidden }, text }) => ({
      name,
      formula: text,
      sheet: localSheetId === undefined ? undefined : Number(localSheetId),
      isHidden: isOn(hidden),
    })),
    contentsOf,
    rowsOf: async (sheet) => (await contentsOf(sheet)).rows(),
  }
}
