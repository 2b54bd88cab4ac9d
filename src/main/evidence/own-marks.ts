// Page numbers, row numbers and addresses are Nightdesk's own digits. Left in, a long file would be a source for any number.
const ADDRESS = /(?<![\w.])\$?[A-Z]{1,3}\$?\d+\b/g
const MARKS = new RegExp(
  [
    String.raw`^\[(?:Page \d|Lines? \d|Slide \d|More follow|Nothing at offset|Headings in row|Not searched)[^\]\n]*\]`,
    String.raw`^\[Sheet \d+ of \d+`,
    String.raw`^\[\d+(?: hidden)?\](?=\t|$)`,
    String.raw`\[(?:hidden, )?[\d,]+ (?:rows?|characters)\b[^\]\n]*\]`,
    String.raw`: (?:PDF|\w+, \d+ × \d+ pixels), [^\]\n]*\]$`,
  ].join('|'),
  'gm',
)

const blank = (text: string): string => ' '.repeat(text.length)

export const withoutAddresses = (text: string): string => text.replace(ADDRESS, blank)

/** Everything else stays in its place. In a workbook, what stands in [ ] is not a cell's own text. */
export function withoutOwnMarks(text: string): string {
  const bare = text.replace(MARKS, blank)
  return /^\[Sheet \d/m.test(text) ? bare.replace(/\[[^[\]\n]*\]/g, withoutAddresses) : bare
}
