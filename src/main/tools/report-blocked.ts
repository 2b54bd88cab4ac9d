import { z } from 'zod'
import { defineTool, plainAction, reasonInput } from './define-tool.ts'

export const reportBlocked = defineTool({
  name: 'report_blocked',
  byDefault: 'always',
  traits: { verb: 'Report blocked:', done: 'Reported blocked:', subject: ['{why}'], gives: 'echo' },
  description:
    'End the job because it cannot be done with the tools and access that you have. Say why, and what you would need.',
  input: z.object({ why: reasonInput, needs: reasonInput.optional().catch(undefined) }),
  prepare: ({ why, needs }) =>
    plainAction('Report being blocked', why, 'changes nothing', () => ({
      text: 'The operator will be told.',
      report: { kind: 'blocked', why, needs },
    })),
})
