import { z } from 'zod'
import { orMissing } from '../workspace/files.ts'
import { withLineEndsOf } from '../workspace/line-ends.ts'
import { decodeText, encodeText } from '../workspace/text.ts'
import { changeAction, readToChange } from './change.ts'
import { defineTool } from './define-tool.ts'
import { filePathInput, locate, textInput } from './file-action.ts'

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
    'Creates a text file, with any folders it needs, or replaces all of an existing one, keeping its encoding and line ends. To change part of a file, use edit_file.',
  input: z.strictObject({ path: filePathInput, content: textInput }),
  async prepare({ path, content }, { workspace }) {
    const place = await locate(workspace, path)
    return changeAction(workspace, place, { writes: [place.relative] }, async () => {
      const before = await orMissing(readToChange(place))
      const old = before && decodeText(before)
      if (!old) return { before, after: Buffer.from(content) }
      const text = old.form.bom ? content.replace(/^\ufeff/, '') : content
      return { before, after: encodeText(withLineEndsOf(old.text, text), old.form) }
    })
  },
})
