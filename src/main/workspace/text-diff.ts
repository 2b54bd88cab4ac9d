import { formatPatch, OMIT_HEADERS, structuredPatch, type StructuredPatch } from 'diff'

/** After this, a diff shows every old line removed and every new line added. */
const MAX_DIFF_MS = 500
const CONTEXT_LINES = 3

/** The name of the side on which there is no file. */
export const NO_FILE = '/dev/null'

export function unifiedDiff(
  oldText: string,
  newText: string,
  oldName: string,
  newName: string,
): { text: string; added: number; removed: number } {
  const options = { context: CONTEXT_LINES, timeout: MAX_DIFF_MS }
  const patch = oldText && newText ? structuredPatch('', '', oldText, newText, '', '', options) : undefined
  const hunks = patch?.hunks ?? (oldText === newText ? [] : wholeReplacement(oldText, newText))
  const lines = hunks.flatMap((hunk) => hunk.lines)
  const countOf = (sign: string) => lines.filter((line) => line.startsWith(sign)).length
  // The library would write accents in a name as octal escapes.
  const body = formatPatch(
    { oldFileName: '', newFileName: '', oldHeader: '', newHeader: '', hunks },
    OMIT_HEADERS,
  )
  return { text: `--- ${oldName}\n+++ ${newName}\n${body}`, added: countOf('+'), removed: countOf('-') }
}

function wholeReplacement(oldText: string, newText: string): StructuredPatch['hunks'] {
  const removed = side('-', oldText)
  const added = side('+', newText)
  const lines = removed.lines.concat(added.lines)
  return [{ oldStart: 1, oldLines: removed.count, newStart: 1, newLines: added.count, lines }]
}

function side(sign: string, text: string): { lines: string[]; count: number } {
  const lines = text.split('\n').map((line) => sign + line)
  if (text === '' || text.endsWith('\n')) return { lines: lines.slice(0, -1), count: lines.length - 1 }
  return { lines: [...lines, '\\ No newline at end of file'], count: lines.length }
}
