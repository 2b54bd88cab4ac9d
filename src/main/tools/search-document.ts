// The lines of a document that match, each with a place that read_file can go to.
import { clip } from '../../shared/text/format.ts'
import { decoder } from '../documents/decoder.ts'
import { isMail } from '../documents/is-mail.ts'
import { MAX_DOCUMENT_BYTES } from '../documents/limits.ts'
import { ToolFailure } from '../engine/tool.ts'
import type { Place } from '../workspace/confine.ts'
import { HEAD_BYTES } from '../workspace/file-kind.ts'
import { readStart, readWhole } from '../workspace/read.ts'
import { shownPath } from './file-action.ts'

/** Gives `number: text` for a match, and `number- text` for a line beside one. */
type Finder = (pieces: string[]) => AsyncIterable<string>

/** Splitting a very long text into lines all at once would hold up everything else. */
const PIECE = /[^]{1,250000}/g
const SHEET_TITLE = /^\[Sheet \d+ of \d+(?:, hidden)?: (.*)\] \[[^[]*\]$/
const ROW_LABEL = /^\[(\d+)(?: hidden)?\]/

export class UnsearchedDocument extends ToolFailure {}

/** A mail passes for text, but its words may be encoded. Few files are named like one, so few are opened. */
export const isMailAt = async (place: Place): Promise<boolean> =>
  /\.eml$/i.test(place.relative) && isMail(place.relative, await readStart(place, HEAD_BYTES))

/** Tells `lack` of the pages whose text is not all there to be searched. */
export async function* documentMatches(
  place: Place,
  find: Finder,
  lack: (note: string) => void,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const lacking = { scan: [] as number[], damage: [] as number[] }
  for (let next: number | undefined = 1; next !== undefined;) {
    const firstPage: number = next
    const load = async () => ({
      bytes: await readWhole(place, MAX_DOCUMENT_BYTES, 'decoded'),
      name: place.relative,
      firstPage,
    })
    const { parts, nextPage } = await decoder.run('search', load, signal).catch((error: unknown) => {
      throw error instanceof ToolFailure ? new UnsearchedDocument(error.message) : error
    })
    for (const { page, text, lacks } of parts) {
      if (page && lacks) lacking[lacks].push(page)
      const placeOf = page ? () => `page ${page}` : placesIn(text)
      for await (const line of find(text.match(PIECE) ?? []))
        yield line.replace(/^\d+/, (number) => placeOf(Number(number)))
    }
    next = nextPage
  }
  const pages = (numbers: number[]) =>
    `${shownPath(place)}, ${numbers.length > 1 ? 'pages' : 'page'} ${clip(numbers.join(', '), 60)}`
  if (lacking.scan.length > 0)
    lack(`Little or no text to search in ${pages(lacking.scan)}. Look with read_file.`)
  if (lacking.damage.length > 0) lack(`Some text may be lost from ${pages(lacking.damage)}: it is damaged.`)
}

/** Names a line by its sheet and row if it has them, and else by its number. It is asked in rising order. */
function placesIn(text: string): (line: number) => string {
  let [number, start, sheet] = [0, 0, '']
  let line = ''
  return (wanted) => {
    for (; number < wanted; number++) {
      const end = text.indexOf('\n', start)
      line = text.slice(start, end < 0 ? undefined : end)
      start = end + 1
      sheet = SHEET_TITLE.exec(line)?.[1] ?? sheet
    }
    const row = sheet && ROW_LABEL.exec(line)?.[1]
    return row ? `sheet ${JSON.stringify(sheet)} row ${row}` : String(wanted)
  }
}
