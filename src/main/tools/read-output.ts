import { Readable } from 'node:stream'
import { z } from 'zod'
import { clip } from '../../shared/text/format.ts'
import { ToolFailure } from '../engine/tool.ts'
import { defineTool, plainAction } from './define-tool.ts'
import { offsetInput } from '../documents/part.ts'
import { partOfText } from '../documents/text-part.ts'

export const readOutput = defineTool({
  name: 'read_output',
  byDefault: 'allow',
  traits: { verb: 'Read the result', done: 'Read the result', subject: ['{id}'], gives: 'reading' },
  description: 'Reads a page of a result that was trimmed.',
  input: z.strictObject({
    id: z.string().describe('As named in the trimmed result.'),
    offset: offsetInput.describe('The first line to show, from 1.'),
    column: z.int().min(1).default(1).describe('Only for a line that was cut.'),
  }),
  prepare: ({ id, ...range }, context) =>
    plainAction(`Read the result ${id}`, '', 'changes nothing', async ({ state, resultBytes }) => {
      const seq = state.trimmed.get(id.trim().replace(/^output:/, ''))
      const whole = seq && context.wholeOutput(state.start.run, seq)
      if (!whole) throw new ToolFailure(`No trimmed result is called ${clip(id, 80)}.`)
      return { text: await partOfText(Readable.from([whole]), { ...range, resultBytes }, 'the result') }
    }),
})
