/** Tab-separated. A cell that holds a tab or a line end is quoted, so that a row is always one line. */
export function tableRow(cells: (string | undefined)[]): string {
  const used = cells.slice(0, cells.findLastIndex(Boolean) + 1)
  return Array.from(used, (cell = '') => (/[\t\r\n]/.test(cell) ? JSON.stringify(cell) : cell)).join('\t')
}

/** A row of a table inside a cell. It has no tabs or quotes, which each table around it would quote again. */
export const innerRow = (cells: string[]): string =>
  `| ${cells.map((cell) => cell.replaceAll('\t', ' ').replaceAll('\n', ' / ')).join(' | ')} |`

export const MERGED_UP = '[merged with above]'
