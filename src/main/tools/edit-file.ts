import { z } from 'zod'
import { ToolFailure } from '../engine/tool.ts'
import { withLf } from '../workspace/line-ends.ts'
import { NotText } from '../workspace/read.ts'
import { findMatches, replaceMatch, type Match } from '../workspace/text-edit.ts'
import { decodeText } from '../workspace/text.ts'
import { changeAction, readToChange } from './change.ts'
import { defineTool } from './define-tool.ts'
import { locate, pathInput, textInput } from './file-action.ts'

const MATCHES_NAMED = 3

export const editFile = defineTool({
  name: 'edit_file',
  doing: 'edit files',
  byDefault: 'allow',
  governs: ['writes', 'removes'],
  traits: {
    verb: 'Edit',
    done: 'Edited',
    subject: ['{path}'],
    gives: 'echo',
    changes: 'part',
    typed: 'new',
    replaced: 'old',
  },
  description:
    'Replaces one passage of a text file and leaves every other byte as it is. Fails unless old occurs exactly once.',
  input: z.strictObject({
    path: pathInput,
    old: textInput
      .min(1)
      .describe('The exact text, with enough around it to be unique. \\n matches any line end.'),
    new: textInput.describe('What replaces it.'),
  }),
  async prepare(input, { workspace }) {
    const place = await locate(workspace, input.path)
    // Whether an edit matches tells what is in the file.
    const uses = { reads: [place.relative], writes: [place.relative] }
    return changeAction(workspace, place, uses, async () => {
      const before = await readToChange(place)
      const decoded = decodeText(before)
      if (!decoded) throw new NotText(place, before.length)
      const match = onlyMatch(decoded.text, input.old, place.relative)
      return { before, after: replaceMatch(before, decoded, match, input.new) }
    })
  },
})

function onlyMatch(text: string, old: string, name: string): Match {
  const matches = findMatches(text, old, MATCHES_NAMED)
  const [match] = matches
  if (!match)
    throw new ToolFailure(`old is not in ${name}. Read the file and copy the text exactly, with its spaces.`)
  if (matches.length === 1) return match
  const lines = new Set(matches.map(({ start }) => withLf(text).slice(0, start).split('\n').length))
  throw new ToolFailure(
    `old occurs more than once in ${name} (first on line ${[...lines].join(', ')}). Include more of the text around it.`,
  )
}
