import { z } from 'zod'
import { backgroundCalled } from '../../shared/log/background.ts'
import { inBackground } from '../../shared/log/selectors.ts'
import { clip } from '../../shared/text/format.ts'
import { ToolFailure } from '../engine/tool.ts'
import { defineTool, plainAction } from './define-tool.ts'
import { hasShell } from './run-command.ts'

export const stopCommand = defineTool({
  name: 'stop_command',
  byDefault: 'allow',
  traits: { verb: 'Stop', done: 'Stopped', subject: ['{id}'], gives: 'echo' },
  isOffered: hasShell,
  description: 'Stop a background command, and all that it started.',
  input: z.strictObject({ id: z.preprocess((id) => (typeof id === 'number' ? String(id) : id), z.string()) }),
  prepare: ({ id }) =>
    plainAction(`Stop the command ${id}`, '', 'changes nothing', async ({ state, background }) => {
      const one = backgroundCalled(state, id)
      if (!one) {
        const running = inBackground(state).map((each) => `output:${each.id}`)
        throw new ToolFailure(
          `No background command is called ${clip(id, 80)}. Running: ${running.join(', ') || 'none'}.`,
        )
      }
      const lead = one.end ? 'It had already ended. ' : ''
      await background.stop(one.id)
      return { text: `${lead}${one.end?.how}` }
    }),
})
