import { z } from 'zod'
import { formatCount, plural } from '../../shared/text/format.ts'
import { ToolFailure } from '../engine/tool.ts'
import { withLf } from '../workspace/line-ends.ts'
import { MAX_CHANGED_BYTES, NotText } from '../workspace/read.ts'
import { findAll, findMatches, replaceMatches, type Match } from '../workspace/text-edit.ts'
import { decodeText } from '../workspace/text.ts'
import { changeAction, readToChange, tooLarge } from './change.ts'
import { defineTool } from './define-tool.ts'
import { locate, pathInput, textInput } from './file-action.ts'
import { passageHint } from './hints.ts'

const MATCHES_NAMED = 3
const MAX_MATCHES = 100_000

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
    'Replaces a passage of a text file and leaves the rest as it is. old must occur exactly once, unless all is set.',
  input: z.strictObject({
    path: pathInput,
    old: textInput
      .min(1)
      .describe('The exact text, with enough around it to be unique. \\n matches any line end.'),
    new: textInput.describe('What replaces it.'),
    all: z.boolean().optional().describe('Replace every occurrence.'),
  }),
  async prepare(input, { workspace }) {
    const place = await locate(workspace, input.path)
    const name = place.relative
    // Whether an edit matches tells what is in the file.
    const uses = { reads: [name], writes: [name] }
    return changeAction(workspace, place, uses, async () => {
      const before = await readToChange(place)
      const decoded = decodeText(before)
      if (!decoded) throw new NotText(place, before.length)
      const { text } = decoded
      const matches = input.all ? everyMatch(text, input, name) : onlyMatch(text, input.old, name)
      if (matches.length === 0)
        throw new ToolFailure(`old is not in ${name}. ${passageHint(workspace, name, text, input.old)}`)
      const verb = input.all ? `Changed ${plural(matches.length, 'place')} in` : undefined
      return { before, after: replaceMatches(before, decoded, matches, input.new), verb }
    })
  },
})

function onlyMatch(text: string, old: string, name: string): Match[] {
  const matches = findMatches(text, old, MATCHES_NAMED)
  if (matches.length <= 1) return matches
  const lines = new Set(matches.map(({ start }) => withLf(text).slice(0, start).split('\n').length))
  throw new ToolFailure(
    `old occurs more than once in ${name} (first on line ${[...lines].join(', ')}). Include more of the text around it, or set all to replace each.`,
  )
}

function everyMatch(text: string, edit: { old: string; new: string }, name: string): Match[] {
  const matches = findAll(text, edit.old, MAX_MATCHES)
  if (!matches)
    throw new ToolFailure(`old occurs over ${formatCount(MAX_MATCHES)} times in ${name}. Make it longer.`)
  // Found out before the bytes are made, since they might not fit in memory.
  if (matches.length * edit.new.length > MAX_CHANGED_BYTES) throw tooLarge(name)
  return matches
}
