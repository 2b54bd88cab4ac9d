import { Readable } from 'node:stream'
import { z } from 'zod'
import { backgroundCalled } from '../../shared/log/background.ts'
import { clip } from '../../shared/text/format.ts'
import { ToolFailure } from '../engine/tool.ts'
import { readBackground } from './background.ts'
import { defineTool, plainAction } from './define-tool.ts'
import { partOfText } from '../documents/text-part.ts'

export const readOutput = defineTool({
  name: 'read_output',
  byDefault: 'allow',
  traits: { verb: 'Read the result', done: 'Read the result', subject: ['{id}'], gives: 'reading' },
  description: "Reads a page of a result that was trimmed, or of a background command's output.",
  input: z.strictObject({
    id: z.string().describe('As named in the result.'),
    offset: z.int().min(0).optional().describe('The first line to show, from 1.'),
    column: z.int().min(1).default(1).describe('Only for a line that was cut.'),
  }),
  prepare: ({ id, offset: asked, column }, context) =>
    plainAction(`Read the result ${id}`, '', 'changes nothing', async (run) => {
      const { state, resultBytes } = run
      const offset = asked === 0 ? 1 : asked
      const command = backgroundCalled(state, id)
      if (command) return readBackground(command, { offset, column }, context, run)
      const seq = state.trimmed.get(id.trim().replace(/^output:/, ''))
      const whole = seq && context.wholeOutput(state.start.run, seq)
      if (!whole) throw new ToolFailure(`No trimmed result is called ${clip(id, 80)}.`)
      return {
        text: await partOfText(
          Readable.from([whole]),
          { offset: offset ?? 1, column, resultBytes },
          'the result',
        ),
      }
    }),
})
