// The row numbers, addresses and counts in a page of a workbook. They say where a value is, so they are no source for one.
const SHEET = /^\[Sheet \d+ of \d+/gm
/** What starts a line (a row's number, or a note's place), a count of rows, and a merged range. */
const LABELS =
  /^\[(?!Sheet:)[^\]\n]*\]|(?<=["\]] )\[(?:hidden, )?[\d,]+ rows?\b[^\]\n]*\]|\[merged [A-Z\d:]+\]/gm
const SEARCH_HIT = /" row \d+[:-] \[\d+(?: hidden)?\]/g
const FORMULA = /\[(?:not calculated: )?(?:array [A-Z\d:]+ )?=[^\t\n]*/g
const ADDRESS = /\b[A-Z]{1,3}\$?\d+\b|\$?\b\d+:\$?\d+\b/g

/** Everything else stays in its place. */
export const withoutAddresses = (text: string): string =>
  text.replace(ADDRESS, ({ length }) => ' '.repeat(length))

export function withoutSheetLabels(text: string): string {
  if (text.search(SHEET) < 0 && text.search(SEARCH_HIT) < 0) return text
  return text
    .replace(SHEET, '[Sheet:')
    .replace(SEARCH_HIT, '"')
    .replace(LABELS, '')
    .replace(FORMULA, withoutAddresses)
}
