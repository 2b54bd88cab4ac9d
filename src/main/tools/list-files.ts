import { lstatSync } from 'node:fs'
import { z } from 'zod'
import { fileDetails } from '../../shared/text/file-details.ts'
import { systemCause } from '../workspace/files.ts'
import type { Entry } from '../workspace/walk.ts'
import { defineTool } from './define-tool.ts'
import { fileAction, plainPreview, shownPath } from './file-action.ts'
import { offsetInput, Page } from '../documents/part.ts'
import { select, selectionInput } from './selection.ts'

const MARKS = { file: '', folder: '/', link: ' [link]', 'special file': ' [special file]' }
const CLOSED = {
  dependencies: ' [not listed; give it as path to see inside]',
  unreadable: ' [cannot be read]',
}

function lineFor(entry: Entry): string {
  return shownPath(entry) + MARKS[entry.kind] + (entry.closed ? CLOSED[entry.closed] : '')
}

function detailsOf({ absolute, kind }: Entry): string {
  try {
    const stats = kind === 'file' ? lstatSync(absolute) : undefined
    return stats ? fileDetails(stats.size, stats.mtimeMs) : ''
  } catch (error) {
    // One file that has gone, or may not be looked at, must not cost the whole listing.
    if (systemCause(error) === undefined) throw error
    return ''
  }
}

export const listFiles = defineTool({
  name: 'list_files',
  doing: 'list files',
  byDefault: 'allow',
  governs: ['lists'],
  traits: { verb: 'List', done: 'Listed', subject: ['{path=.}', '{glob}'], gives: 'reading' },
  description:
    'Lists files and folders at every depth, one path a line, relative to the working folder. Folders end in /. A long list comes in pages.',
  input: z.strictObject({
    ...selectionInput,
    depth: z.int().min(1).optional().describe('1 for only what is directly in path.'),
    details: z.boolean().optional().describe('Show sizes and dates.'),
    offset: offsetInput.describe('The first entry to show, from 1.'),
  }),
  async prepare(input, { workspace }) {
    const selection = await select(workspace, input, (path) => workspace.reach.isUnlisted(path))
    return fileAction(workspace, {
      doing: `list ${selection.start.relative}`,
      places: [selection.start],
      uses: {},
      preview: () => plainPreview(`List ${selection.label}`),
      async run({ signal, resultBytes }) {
        const page = new Page(input.offset, resultBytes)
        for await (const entry of selection.entries(signal)) {
          page.add(lineFor(entry) + (input.details ? detailsOf(entry) : ''))
          if (page.isFull) break
        }
        return page.text(`[No files: nothing found for ${selection.label}.]`)
      },
    })
  },
})
