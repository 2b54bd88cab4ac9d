import { z } from 'zod'
import { describeCheck } from '../../shared/task/checks.ts'
import { ToolFailure } from '../engine/tool.ts'
import { defineTool, plainAction } from './define-tool.ts'

export const runChecks = defineTool({
  name: 'run_checks',
  byDefault: 'allow',
  traits: { verb: 'Run', done: 'Ran', subject: ['the checks'] },
  isOffered: (task) => task.done_when.length > 0,
  description:
    'Runs the checks that decide whether the job is done, and shows what fails. Use it as often as you need.',
  input: z.object({}),
  prepare: (_input, { task }) =>
    plainAction(
      "Run the task's checks",
      task.done_when.map(describeCheck).join('\n'),
      'by snapshot',
      async (context) => {
        const results = await context.runChecks()
        if (!results) throw new ToolFailure('The run ended before the checks did.')
        const text = results
          .map(({ title, ok, detail }) => (ok ? `Holds: ${title}.` : `Does not hold: ${title}.\n${detail}`))
          .join('\n')
        if (results.some(({ ok }) => !ok)) throw new ToolFailure(text)
        return { text: text || 'Nothing fails so far.' }
      },
    ),
})
