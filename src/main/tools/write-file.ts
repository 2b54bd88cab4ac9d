import { z } from 'zod'
import { isWorkbookName } from '../../shared/task/file-kinds.ts'
import { ToolFailure } from '../engine/tool.ts'
import type { Place } from '../workspace/confine.ts'
import { orMissing } from '../workspace/files.ts'
import { lastLineEnd, usualLineEnd, withLineEndsOf } from '../workspace/line-ends.ts'
import { NotText } from '../workspace/read.ts'
import { decodeText, encodePart, encodeText } from '../workspace/text.ts'
import { type Change, changeAction, readToChange } from './change.ts'
import { defineTool } from './define-tool.ts'
import { filePathInput, locate, textInput } from './file-action.ts'
import { spellingHint } from './hints.ts'

export const writeFile = defineTool({
  name: 'write_file',
  doing: 'write files',
  byDefault: 'allow',
  governs: ['writes', 'removes'],
  traits: {
    verb: 'Write',
    done: 'Wrote',
    subject: ['{path}'],
    gives: 'echo',
    changes: 'whole',
    typed: 'content',
  },
  description:
    'Creates a text file, with any folders it needs, or replaces all of an existing one: read that first. Keeps its encoding and line ends. To add rows, use append; to change a part, edit_file.',
  input: z.strictObject({
    path: filePathInput,
    content: textInput,
    append: z.boolean().optional().describe('Add content at the end, starting on a new line.'),
  }),
  async prepare({ path, content, append }, { workspace }) {
    const place = await locate(workspace, path)
    // It would make yesterday's output count as written tonight.
    if (append && content === '') throw new ToolFailure('content is empty, so there is nothing to append.')
    return changeAction(workspace, place, { writes: [place.relative] }, async () => {
      const before = await orMissing(readToChange(place))
      if (before) return append ? appended(place, before, content) : replaced(before, content)
      if (isWorkbookName(place.relative))
        throw new ToolFailure(`Text saved as ${place.relative} would not open as a workbook. Use edit_sheet.`)
      // Rows that were meant for a ledger must not start a second one unnoticed.
      return { before, after: Buffer.from(content), note: append ? await spellingHint(workspace, place) : '' }
    })
  },
})

const withoutBom = (text: string): string => text.replace(/^\ufeff/, '')

function replaced(before: Buffer, content: string): Change {
  const old = decodeText(before)
  if (!old) return { before, after: Buffer.from(content), isWhole: true }
  const text = old.form.bom ? withoutBom(content) : content
  return { before, after: encodeText(withLineEndsOf(old.text, text), old.form), isWhole: true }
}

function appended(place: Place, before: Buffer, content: string): Change {
  const old = decodeText(before)
  if (!old) throw new NotText(place, before.length)
  const added = before.length > 0 ? withoutBom(content) : content
  // Not the usual one: a table's cells can hold more line ends than its rows do, and of another kind.
  const lineEnd = lastLineEnd(old.text)
  const wouldJoin = /[^\r\n]/.test(old.text.slice(-1)) && !/^[\r\n]/.test(added)
  const text = withLineEndsOf('', wouldJoin ? (usualLineEnd(added) ?? '\n') + added : added, lineEnd)
  return { before, after: Buffer.concat([before, encodePart(text, old.form)]), verb: 'Appended to' }
}
