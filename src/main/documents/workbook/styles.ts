import { elementsOf, switchOf } from '../xml.ts'

export interface Style {
  /** A number format, such as `0.00%`. */
  format: string
  isStruck: boolean
}

export const PLAIN: Style = { format: 'General', isStruck: false }

const each = (ids: number[], format: string) => Object.fromEntries(ids.map((id) => [id, format]))

/** Formats that a file gives only by number. Those not listed are plain numbers, however they are grouped. */
const BUILT_IN_FORMATS: Record<string, string> = {
  1: '0',
  2: '0.00',
  3: '#,##0',
  4: '#,##0.00',
  49: '@',
  // From 27 up they are those of the East Asian and Thai editions, but for 45 to 47.
  ...each([9, 67], '0%'),
  ...each([10, 68], '0.00%'),
  ...each([14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58], 'yyyy-mm-dd'),
  ...each([71, 72, 73, 74, 81], 'yyyy-mm-dd'),
  ...each([18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 75, 76, 78, 80], 'h:mm:ss'),
  ...each([22, 77], 'yyyy-mm-dd h:mm'),
  ...each([46, 79], '[h]:mm:ss'),
}

/** By the number that a cell gives. */
export function stylesOf(xml: Uint8Array | undefined): Style[] {
  const lists = [...elementsOf(xml, 'numFmts', 'fonts', 'cellXfs')]
  const listed = (list: string) => lists.find(({ name }) => name === list)?.children ?? []
  const own = new Map(listed('numFmts').map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]))
  const fonts = listed('fonts')
  return listed('cellXfs').map(({ attributes: { numFmtId = '', fontId = '0' } }) => ({
    format: own.get(numFmtId) ?? BUILT_IN_FORMATS[numFmtId] ?? PLAIN.format,
    isStruck: switchOf(fonts[Number(fontId)], 'strike') ?? false,
  }))
}
