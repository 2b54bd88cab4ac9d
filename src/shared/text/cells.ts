// Addresses in a spreadsheet, such as B2 and A1:D20. Rows and columns count from 1.
export const MAX_ROWS = 1_048_576
export const MAX_COLUMNS = 16_384

export interface CellPlace {
  row: number
  column: number
}

/** With both ends. */
export interface CellRange {
  top: number
  left: number
  bottom: number
  right: number
}

export const WHOLE_SHEET: CellRange = { top: 1, left: 1, bottom: MAX_ROWS, right: MAX_COLUMNS }

export function columnLetters(column: number): string {
  if (column < 1) return ''
  return columnLetters(Math.floor((column - 1) / 26)) + String.fromCharCode(65 + ((column - 1) % 26))
}

export function columnNumber(letters: string): number {
  let column = 0
  for (const letter of letters.toUpperCase()) column = column * 26 + letter.charCodeAt(0) - 64
  return column
}

export const addressOf = ({ row, column }: CellPlace): string => `${columnLetters(column)}${row}`

/** `B2`, `b2` or `$B$2`. Undefined for anything else, or for a cell beyond a sheet's edge. */
export function parseAddress(address: string): CellPlace | undefined {
  const { row, column } = parseCorner(address) ?? {}
  return row && column ? { row, column } : undefined
}

/** `A1:D20`, `B2`, the columns `B:D`, the rows `5:9`, or `A5:D` for all from row 5 down. */
export function parseRange(range: string): CellRange | undefined {
  const corners = range.split(':').map((corner) => parseCorner(corner.trim()))
  const [from, to] = [corners[0], corners.at(-1)]
  if (!from || !to || corners.length > 2) return undefined
  const rows = [from.row ?? 1, to.row ?? MAX_ROWS]
  const columns = [from.column ?? 1, to.column ?? MAX_COLUMNS]
  return {
    top: Math.min(...rows),
    left: Math.min(...columns),
    bottom: Math.max(...rows),
    right: Math.max(...columns),
  }
}

/** The two halves of `'Price list'!A1:D20`. The sheet may be left out. */
export function splitReference(reference: string): { sheet: string | undefined; cells: string } {
  const [, quoted, bare, cells = ''] = /^(?:'(.*)'!|(.*)!)?(.*)$/s.exec(reference.trim()) ?? []
  return { sheet: quoted?.replaceAll("''", "'") ?? bare, cells }
}

export function rangeText({ top, left, bottom, right }: CellRange): string {
  const [from, to] = [addressOf({ row: top, column: left }), addressOf({ row: bottom, column: right })]
  return from === to ? from : `${from}:${to}`
}

export const areaAt = ({ row, column }: CellPlace): CellRange => ({
  top: row,
  left: column,
  bottom: row,
  right: column,
})

export const isInRange = ({ row, column }: CellPlace, range: CellRange): boolean =>
  row >= range.top && row <= range.bottom && column >= range.left && column <= range.right

export const rangesOverlap = (a: CellRange, b: CellRange): boolean =>
  a.top <= b.bottom && b.top <= a.bottom && a.left <= b.right && b.left <= a.right

function parseCorner(text: string): { row: number | undefined; column: number | undefined } | undefined {
  const [whole, letters, digits] = /^(?:\$?([a-z]{1,3}))?(?:\$?([1-9]\d*))?$/i.exec(text) ?? []
  const row = digits === undefined ? undefined : Number(digits)
  const column = letters === undefined ? undefined : columnNumber(letters)
  return whole && (row ?? 1) <= MAX_ROWS && (column ?? 1) <= MAX_COLUMNS ? { row, column } : undefined
}
