import { z } from 'zod'
import { SECOND } from '../../shared/text/units.ts'
import { ToolFailure } from '../engine/tool.ts'
import { defineTool, plainAction } from './define-tool.ts'

const MAX_SECONDS = 3600

export const wait = defineTool({
  name: 'wait',
  byDefault: 'allow',
  polls: true,
  traits: { verb: 'Wait', done: 'Waited', subject: ['{seconds} s'], gives: 'echo', isAside: true },
  description: 'Wait before looking at something again. It uses up working time.',
  input: z.strictObject({ seconds: z.number().min(0).max(MAX_SECONDS) }),
  prepare: ({ seconds }) =>
    plainAction(`Wait ${seconds} seconds`, '', 'changes nothing', async ({ clock, signal }) => {
      await clock.pause(seconds * SECOND, signal)
      if (signal.aborted) throw new ToolFailure('The wait was cut short.')
      return { text: 'Waited.' }
    }),
})
