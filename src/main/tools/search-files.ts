import { RE2JS, RE2JSException } from 're2js'
import { z } from 'zod'
import { clip, formatDuration, plural } from '../../shared/text/format.ts'
import { MINUTE } from '../../shared/text/units.ts'
import { ToolFailure } from '../engine/tool.ts'
import { systemCause } from '../workspace/files.ts'
import { Pace } from '../workspace/pace.ts'
import { IsDocument, readSmallText, streamText } from '../workspace/read.ts'
import { defineTool } from './define-tool.ts'
import { fileAction, plainPreview, shownPath } from './file-action.ts'
import { offsetInput, Page } from '../documents/part.ts'
import { readFile } from './read-file.ts'
import { select, selectionInput, type Selection } from './selection.ts'

const MAX_PATTERN_LENGTH = 1000
/** Matching takes time in proportion to the compiled pattern's size times the line's length. */
const MAX_PROGRAM_SIZE = 2000
/** A longer line is searched in overlapping parts. */
const MAX_LINE_LENGTH = 16_000
const OVERLAP = 1000
const MAX_SEARCH_MS = 2 * MINUTE
const EXCERPT_LENGTH = 300

type Pieces = AsyncIterable<string> | string[]

export const searchFiles = defineTool({
  name: 'search_files',
  doing: 'search files',
  byDefault: 'allow',
  governs: ['searches'],
  traits: { verb: 'Search for', done: 'Searched for', subject: ['{pattern}'] },
  description:
    'Finds the lines of text files that match a regular expression, as path:line: text. Pictures, PDFs, Office files and other binary files are not searched. Many matches come in pages.',
  input: z.strictObject({
    pattern: z
      .string()
      .min(1)
      .max(MAX_PATTERN_LENGTH)
      .describe('RE2 syntax: no lookaround or backreferences. Start with (?i) to ignore case.'),
    ...selectionInput,
    offset: offsetInput.describe('The first match to show, from 1.'),
  }),
  async prepare(input, { workspace }) {
    const selection = await select(workspace, input, (path) => workspace.reach.isHidden(path))
    const pattern = compile(input.pattern)
    const title = `Search ${selection.label}`
    return fileAction(workspace, {
      doing: `search ${selection.start.relative}`,
      places: [selection.start],
      uses: { reads: [selection.start.relative], standsFor: readFile.name },
      preview: () => plainPreview(title, `${title} for ${input.pattern}`),
      run: (signal, resultBytes) => search(selection, pattern, new Page(input.offset, resultBytes), signal),
    })
  },
})

function compile(source: string): RE2JS {
  try {
    const pattern = RE2JS.compile(source.normalize('NFC'))
    if (pattern.programSize() <= MAX_PROGRAM_SIZE) return pattern
    throw new ToolFailure('The pattern is too complex. Use fewer or smaller {n} repeats.')
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error
    throw new ToolFailure(
      `The pattern is not valid (${clip(error.message, 200)}). Put \\ before a literal ( [ * + or ?; lookaround and backreferences are not available.`,
    )
  }
}

async function search(selection: Selection, pattern: RE2JS, page: Page, stop: AbortSignal): Promise<string> {
  const deadline = AbortSignal.timeout(MAX_SEARCH_MS)
  const pace = new Pace(AbortSignal.any([stop, deadline]))
  const notes: string[] = []
  let skipped = 0
  let documents = 0
  try {
    for await (const entry of selection.entries(pace.signal)) {
      if (entry.kind === 'link' || (entry.kind === 'folder' && entry.closed !== 'unreadable')) continue
      try {
        const small = entry.kind === 'file' ? readSmallText(entry) : undefined
        const pieces = small === undefined ? streamText(entry, pace.signal) : [small]
        for await (const match of matchesIn(pieces, pattern, pace)) {
          page.add(`${shownPath(entry)}:${match}`)
          if (page.isFull) break
        }
      } catch (error) {
        const isExpected = error instanceof ToolFailure || systemCause(error) !== undefined
        if (!isExpected || entry.absolute === selection.start.absolute) throw error
        if (error instanceof IsDocument) documents++
        else skipped++
      }
      if (page.isFull) break
    }
  } catch (error) {
    if (stop.aborted || !deadline.aborted) throw error
    notes.push(`[Unfinished: stopped after ${formatDuration(MAX_SEARCH_MS)}. Narrow it with path or glob.]`)
  }
  if (documents > 0) {
    const count = plural(
      documents,
      'picture, PDF, Office file or archive',
      'pictures, PDFs, Office files or archives',
    )
    notes.push(`[Not searched: ${count}. Try read_file.]`)
  }
  if (skipped > 0)
    notes.push(
      `[Not searched: ${plural(skipped, 'binary or unreadable entry', 'binary or unreadable entries')}.]`,
    )
  return [page.text('[No matches.]'), ...notes].join('\n')
}

/** Each matching line once, as `number: text`. */
async function* matchesIn(pieces: Pieces, pattern: RE2JS, pace: Pace): AsyncGenerator<string> {
  let reported = 0
  for await (const parts of lineParts(pieces)) {
    for (const { line, text } of parts) {
      if (pace.isDue()) await pace.rest()
      const composed = text.normalize('NFC')
      if (line === reported || !pattern.test(composed)) continue
      reported = line
      yield `${line}: ${excerpt(composed, pattern)}`
    }
  }
}

async function* lineParts(pieces: Pieces): AsyncGenerator<{ line: number; text: string }[]> {
  let line = 1
  let unfinished = ''
  for await (const piece of pieces) {
    const parts = []
    const texts = (unfinished + piece).split('\n')
    for (const [index, whole] of texts.entries()) {
      let text = whole
      for (; text.length > MAX_LINE_LENGTH; text = text.slice(MAX_LINE_LENGTH - OVERLAP)) {
        parts.push({ line, text: text.slice(0, MAX_LINE_LENGTH) })
      }
      if (index < texts.length - 1) parts.push({ line: line++, text })
      else unfinished = text
    }
    yield parts
  }
  if (unfinished !== '') yield [{ line, text: unfinished }]
}

function excerpt(text: string, pattern: RE2JS): string {
  if (text.length <= EXCERPT_LENGTH) return text
  const matcher = pattern.matcher(text)
  const start = matcher.find() ? Math.max(0, matcher.start() - EXCERPT_LENGTH / 3) : 0
  const end = start + EXCERPT_LENGTH
  return `${start > 0 ? '…' : ''}${text.slice(start, end).toWellFormed()}${end < text.length ? '…' : ''}`
}
