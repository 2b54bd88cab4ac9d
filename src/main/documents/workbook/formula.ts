import { columnLetters, columnNumber, MAX_COLUMNS, MAX_ROWS } from '../../../shared/text/cells.ts'

const COLUMN = String.raw`\$?[A-Za-z]{1,3}`
const ROW = String.raw`\$?\d+`
/** Text, a quoted sheet's name and a table's column may all look like an address. */
const KEPT = String.raw`"[^"]*"|'[^']*'|\[(?:'.|[^[\]'])*\]`
const REFERENCE = `${COLUMN}${ROW}(?::${COLUMN}${ROW})?|${COLUMN}:${COLUMN}|${ROW}:${ROW}`
const PARTS = new RegExp(String.raw`${KEPT}|(?<![\p{L}\d_.$\\])(${REFERENCE})(?![\p{L}\d_.(![])`, 'gu')

/** The formula as it reads when copied so many rows down and columns to the right. */
export function shiftFormula(formula: string, rows: number, columns: number): string {
  return formula.replace(PARTS, (whole, reference: string | undefined) => {
    if (reference === undefined) return whole
    // A name such as ZZZ1 is past the last column, so it is not an address.
    if (reference.match(/[a-z]+/gi)?.some((letters) => columnNumber(letters) > MAX_COLUMNS)) return whole
    const moved = reference.replace(/\$?(?:[a-z]+|\d+)/gi, (part) => {
      if (part.startsWith('$')) return part
      const isRow = /\d/.test(part)
      const at = isRow ? Number(part) + rows : columnNumber(part) + columns
      if (at < 1 || at > (isRow ? MAX_ROWS : MAX_COLUMNS)) return '#'
      return isRow ? String(at) : columnLetters(at)
    })
    return moved.includes('#') ? '#REF!' : moved
  })
}
