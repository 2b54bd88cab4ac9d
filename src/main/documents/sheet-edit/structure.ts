// Changes to a workbook as a whole: a new one, a new sheet, and what Excel needs to recalculate it.
import { spansOf } from '../workbook/spans.ts'
import { isOn } from '../xml.ts'
import { coded } from './markup.ts'
import { type Book, refuse, Sheet } from './model.ts'
import { type Parts, SHEET_TYPES, zipOfParts } from './parts.ts'
import { PLAIN_STYLES } from './styles.ts'

const OOXML = 'http://schemas.openxmlformats.org'
const MAIN = `xmlns="${OOXML}/spreadsheetml/2006/main"`
const EMPTY_SHEET = '<dimension ref="A1"/><sheetData/>'
const MAX_SHEET_NAME = 31

function sheetName(name: string): string {
  if (name.trim() === '' || name.length > MAX_SHEET_NAME || /[[\]:*?/\\\p{Cc}]|^'|'$|^history$/iu.test(name))
    refuse(
      `a sheet's name has 1 to ${MAX_SHEET_NAME} characters, none of [ ] : * ? / \\, no ' at either end, and is not History`,
    )
  return coded(name, true)
}

export function newWorkbook(sheet: string, holdsMacros: boolean): Promise<Uint8Array> {
  const links = (...targets: [string, string][]) =>
    `<Relationships xmlns="${OOXML}/package/2006/relationships">${targets
      .map(
        ([type, target], at) =>
          `<Relationship Id="rId${at + 1}" Type="${OOXML}/officeDocument/2006/relationships/${type}" Target="${target}"/>`,
      )
      .join('')}</Relationships>`
  const override = (part: string, type: string) =>
    `<Override PartName="/xl/${part}.xml" ContentType="${type}+xml"/>`
  return zipOfParts({
    '[Content_Types].xml': [
      `<Types xmlns="${OOXML}/package/2006/content-types">`,
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
      '<Default Extension="xml" ContentType="application/xml"/>',
      override(
        'workbook',
        holdsMacros ? 'application/vnd.ms-excel.sheet.macroEnabled.main' : `${SHEET_TYPES}.sheet.main`,
      ),
      override('worksheets/sheet1', `${SHEET_TYPES}.worksheet`),
      override('styles', `${SHEET_TYPES}.styles`),
      '</Types>',
    ].join(''),
    '_rels/.rels': links(['officeDocument', 'xl/workbook.xml']),
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${OOXML}/officeDocument/2006/relationships"><sheets><sheet name="${sheetName(sheet)}" sheetId="1" r:id="rId1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': links(['worksheet', 'worksheets/sheet1.xml'], ['styles', 'styles.xml']),
    'xl/styles.xml': `<styleSheet ${MAIN}>${PLAIN_STYLES}</styleSheet>`,
    'xl/worksheets/sheet1.xml': `<worksheet ${MAIN}>${EMPTY_SHEET}</worksheet>`,
  })
}

export async function addSheet(parts: Parts, book: Book, name: string): Promise<Sheet> {
  const written = sheetName(name)
  const { part, id } = await parts.add('worksheets/sheet', 'worksheet', 'worksheet', EMPTY_SHEET)
  await parts.update(parts.main, 'workbook', (workbook) => {
    if (isOn(workbook.first('workbookProtection')?.get('lockStructure')))
      refuse(`it has no sheet ${name}, and is protected against new sheets`)
    workbook.update('sheets', (sheets) => {
      const others = sheets.all('sheet')
      const number = Math.max(...others.map((other) => Number(other.get('sheetId') ?? 0))) + 1
      // A copy of another has the right prefixes.
      const [sheet = sheets.make('sheet')] = others
      const link = /\s([\w.-]+:id)\s*=/.exec(sheet.toString())?.[1] ?? 'r:id'
      sheets.append(sheet.set('name', written).set('sheetId', number).set('state', undefined).set(link, id))
    })
  })
  const sheet = new Sheet(name, part)
  book.sheets.push(sheet)
  return sheet
}

export function recalculateOnOpening(parts: Parts): Promise<void> {
  return parts.update(parts.main, 'workbook', (workbook) => {
    if (!workbook.first('calcPr')) {
      // The schema fixes its place, after these.
      const earlier = spansOf(workbook.inner, '(?:sheets|functionGroups|externalReferences|definedNames)')
      const at = Math.max(...Array.from(earlier, ({ end }) => end))
      workbook.inner =
        workbook.inner.slice(0, at) + workbook.make('calcPr').toString() + workbook.inner.slice(at)
    }
    workbook.update(
      'calcPr',
      (settings) => isOn(settings.get('fullCalcOnLoad')) || settings.set('fullCalcOnLoad', 1),
    )
  })
}

const SPILL_METADATA = [
  '<metadataTypes count="1"><metadataType name="XLDAPR" minSupportedVersion="120000" copy="1" pasteAll="1" pasteValues="1"',
  ' merge="1" splitFirst="1" rowColShift="1" clearFormats="1" clearComments="1" assign="1" coerce="1" cellMeta="1"/></metadataTypes>',
  '<futureMetadata name="XLDAPR" count="1"><bk><extLst><ext uri="{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}">',
  '<xda:dynamicArrayProperties xmlns:xda="http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray" fDynamic="1" fCollapsed="0"/>',
  '</ext></extLst></bk></futureMetadata><cellMetadata count="1"><bk><rc t="1" v="0"/></bk></cellMetadata>',
].join('')

/** A formula that works on whole ranges points to the first entry for cells here, or Excel would not let it spill. */
export async function allowSpills(parts: Parts): Promise<void> {
  const part = await parts.linked('sheetMetadata')
  if (part === undefined) await parts.add('metadata', 'sheetMetadata', 'metadata', SPILL_METADATA)
  else if (!/XLDAPR[^]*cellMetadata/.test(await parts.read(part)))
    refuse('it cannot take an array formula. Use SUMPRODUCT, or a formula in each row')
}
