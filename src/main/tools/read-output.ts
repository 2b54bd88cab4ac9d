import { Readable } from 'node:stream'
import { z } from 'zod'
import { clip } from '../../shared/text/format.ts'
import { ToolFailure, type Tool } from '../engine/tool.ts'
import { defineTool, plainAction } from './define-tool.ts'
import { offsetInput } from '../documents/part.ts'
import { partOfText } from '../documents/text-part.ts'

/** `wholeAt` gives the untrimmed text of the result that an event of the run's log holds. */
export function readOutput(wholeAt: (run: string, seq: number) => string | undefined): Tool {
  return defineTool({
    name: 'read_output',
    description: 'Read a page of a result that was trimmed.',
    input: z.strictObject({
      id: z.string().describe('As named in the trimmed result.'),
      offset: offsetInput.describe('The first line to show, from 1.'),
      column: z.int().min(1).default(1).describe('Only for a line that was cut.'),
    }),
    prepare: ({ id, ...range }) =>
      plainAction(`Read the result ${id}`, '', async ({ state, resultBytes }) => {
        const seq = state.trimmed.get(id.trim().replace(/^output:/, ''))
        const whole = seq && wholeAt(state.start.run, seq)
        if (!whole) throw new ToolFailure(`No trimmed result is called ${clip(id, 80)}.`)
        return { text: await partOfText(Readable.from([whole]), { ...range, resultBytes }, 'the result') }
      }),
  })
}
