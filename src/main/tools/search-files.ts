import { RE2JS, RE2JSException } from 're2js'
import { z } from 'zod'
import { clip, formatDuration, plural } from '../../shared/text/format.ts'
import { MINUTE } from '../../shared/text/units.ts'
import { ToolFailure, type ToolOutput } from '../engine/tool.ts'
import { systemCause } from '../workspace/files.ts'
import { isAnyPicture } from '../workspace/file-kind.ts'
import type { Entry } from '../workspace/walk.ts'
import { matchingLines } from '../workspace/matching-lines.ts'
import { Pace } from '../workspace/pace.ts'
import { IsDocument, readSmallText, streamText } from '../workspace/read.ts'
import { defineTool } from './define-tool.ts'
import { fileAction, plainPreview, shownPath } from './file-action.ts'
import { offsetInput, Page } from '../documents/part.ts'
import { readFile } from './read-file.ts'
import { documentMatches, isMailAt, UnsearchedDocument } from './search-document.ts'
import { select, selectionInput, type Selection } from './selection.ts'

const MAX_PATTERN_LENGTH = 1000
/** Matching takes time in proportion to the compiled pattern's size times the line's length. */
const MAX_PROGRAM_SIZE = 2000
const MAX_SEARCH_MS = 2 * MINUTE
const MAX_CONTEXT_LINES = 50
/** For naming the documents that could not be searched. */
const MAX_LACK_BYTES = 2000

/** What to show of each file that matches. */
interface Wanted {
  pattern: RE2JS
  context: number
  namesOnly: boolean
}

export const searchFiles = defineTool({
  name: 'search_files',
  doing: 'search files',
  byDefault: 'allow',
  governs: ['searches'],
  traits: { verb: 'Search for', done: 'Searched for', subject: ['{pattern}'], gives: 'reading' },
  description:
    'Finds the lines that match a regular expression, as path:line: text, in text files and in the documents that read_file reads. Gives the page of a PDF, and the sheet and row of a workbook.',
  input: z.strictObject({
    pattern: z
      .string()
      .min(1)
      .max(MAX_PATTERN_LENGTH)
      .describe('RE2 syntax: no lookaround or backreferences.'),
    ...selectionInput,
    ignore_case: z.boolean().optional(),
    context: z
      .int()
      .min(0)
      .max(MAX_CONTEXT_LINES)
      .optional()
      .describe('Lines to show before and after each match.'),
    names_only: z.boolean().optional().describe('Show only the paths of the files that match.'),
    offset: offsetInput.describe('The first line of the result to show, from 1.'),
  }),
  async prepare(input, { workspace }) {
    const selection = await select(workspace, input, (path) => workspace.reach.isHidden(path))
    const pattern = compile(input.pattern, input.ignore_case ? RE2JS.CASE_INSENSITIVE : 0)
    const wanted = { pattern, context: input.context ?? 0, namesOnly: input.names_only ?? false }
    const title = `Search ${selection.label}`
    return fileAction(workspace, {
      doing: `search ${selection.start.relative}`,
      places: [selection.start],
      uses: { reads: [selection.start.relative], standsFor: readFile.name },
      preview: () => plainPreview(title, `${title} for ${input.pattern}`),
      run: ({ signal, resultBytes }) => search(selection, wanted, input.offset, resultBytes, signal),
    })
  },
})

function compile(source: string, flags: number): RE2JS {
  try {
    const pattern = RE2JS.compile(source.normalize('NFC'), flags)
    if (pattern.programSize() <= MAX_PROGRAM_SIZE) return pattern
    throw new ToolFailure('The pattern is too complex. Use fewer or smaller {n} repeats.')
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error
    throw new ToolFailure(
      `The pattern is not valid (${clip(error.message, 200)}). Put \\ before a literal ( [ * + or ?; lookaround and backreferences are not available.`,
    )
  }
}

/** What was passed over, and why. */
class Omissions {
  readonly #lacks: string[] = []
  #room: number
  #unnamed = 0
  pictures = 0
  others = 0

  constructor(room: number) {
    this.#room = room
  }

  add(lack: string): void {
    const note = `[${lack.replace(/[\r\n]+/g, ' ')}]`
    this.#room -= Buffer.byteLength(note) + 1
    if (this.#room >= 0) this.#lacks.push(note)
    else this.#unnamed++
  }

  notes(): string[] {
    const counts = [
      this.#unnamed > 0 && `all or part of ${plural(this.#unnamed, 'other document')}`,
      this.pictures > 0 && plural(this.pictures, 'picture'),
      this.others > 0 && plural(this.others, 'binary or unreadable entry', 'binary or unreadable entries'),
    ].filter((count) => count !== false)
    return counts.length > 0 ? [...this.#lacks, `[Not searched: ${counts.join('; ')}.]`] : this.#lacks
  }
}

async function* matchesIn(
  entry: Entry,
  { pattern, context }: Wanted,
  omissions: Omissions,
  pace: Pace,
): AsyncGenerator<string> {
  const find = (pieces: AsyncIterable<string> | string[]) => matchingLines(pieces, pattern, context, pace)
  try {
    if (!(await isMailAt(entry))) {
      const small = entry.kind === 'file' ? readSmallText(entry) : undefined
      yield* find(small === undefined ? streamText(entry, pace.signal) : [small])
      return
    }
  } catch (error) {
    if (!(error instanceof IsDocument) || isAnyPicture(error.kind)) throw error
  }
  yield* documentMatches(entry, find, (lack) => omissions.add(lack), pace.signal)
}

async function search(
  selection: Selection,
  wanted: Wanted,
  offset: number,
  resultBytes: number,
  stop: AbortSignal,
): Promise<ToolOutput> {
  const deadline = AbortSignal.timeout(MAX_SEARCH_MS)
  const pace = new Pace(AbortSignal.any([stop, deadline]))
  const lackBytes = Math.min(MAX_LACK_BYTES, Math.floor(resultBytes / 5))
  const page = new Page(offset, resultBytes - lackBytes)
  const omissions = new Omissions(lackBytes)
  const notes: string[] = []
  const shown = new Set<string>()
  try {
    for await (const entry of selection.entries(pace.signal)) {
      if (entry.kind === 'link' || (entry.kind === 'folder' && entry.closed !== 'unreadable')) continue
      try {
        for await (const line of matchesIn(entry, wanted, omissions, pace)) {
          if (wanted.namesOnly) page.add(shownPath(entry))
          else if (page.add(`${shownPath(entry)}:${line}`)) shown.add(entry.relative)
          if (wanted.namesOnly || page.isFull) break
        }
      } catch (error) {
        const isExpected = error instanceof ToolFailure || systemCause(error) !== undefined
        if (!isExpected || entry.absolute === selection.start.absolute) throw error
        if (error instanceof UnsearchedDocument) omissions.add(error.message)
        else if (error instanceof IsDocument) omissions.pictures++
        else omissions.others++
      }
      if (page.isFull) break
    }
  } catch (error) {
    if (stop.aborted || !deadline.aborted) throw error
    notes.push(`[Unfinished: stopped after ${formatDuration(MAX_SEARCH_MS)}. Narrow it with path or glob.]`)
  }
  return {
    text: [page.text('[No matches.]'), ...notes, ...omissions.notes()].join('\n'),
    shown: [...shown].map((path) => ({ path })),
  }
}
