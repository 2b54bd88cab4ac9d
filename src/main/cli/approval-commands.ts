// Listing and deciding the calls that wait for a person.
import type { Command } from 'commander'
import type { Input } from '../../shared/api/api.ts'
import { addCommand, withClient } from './command.ts'
import { type OutputOptions, print, sayUnlessJson } from './output.ts'
import { approvalJson, approvalText } from './wording.ts'

type DecisionOptions = OutputOptions & { why?: string; like?: boolean }

function decideAndSay(
  id: string,
  choice: Input<'decide'>['choice'],
  options: DecisionOptions,
): Promise<void> {
  return withClient(async (client) => {
    const { run, preview, like } = await client.call('decide', { id, choice, why: options.why })
    const said = {
      approve: 'Approved',
      deny: 'Denied',
      allow_like: `Approved, and allowed ${like} for this run`,
    }
    print(options, { id, run, approved: choice !== 'deny' }, () => `${said[choice]}: ${preview.title}`)
  })
}

export function addApprovalCommands(program: Command): void {
  addCommand(program, 'approvals', 'List the calls that wait for a decision', 'Each is shown whole.').action(
    (options: OutputOptions) =>
      withClient(async (client) => {
        const waiting = await client.call('approvals', {})
        for (const approval of waiting)
          print(options, approvalJson(approval), () => `${approvalText(approval)}\n`)
        if (waiting.length === 0) sayUnlessJson(options, 'Nothing is waiting.')
      }),
  )

  addCommand(
    program,
    'approve <id>',
    'Let a waiting call run',
    'If a file that it showed has changed since, it asks again.',
  )
    .option('--like', 'also allow its like for the rest of the run, by the rule that `approvals` shows')
    .action((id: string, options: DecisionOptions) =>
      decideAndSay(id, options.like ? 'allow_like' : 'approve', options),
    )
  addCommand(program, 'deny <id>', 'Refuse a waiting call', 'The run goes on without it.')
    .option('--why <text>', 'the reason, which the model is told')
    .action((id: string, options: DecisionOptions) => decideAndSay(id, 'deny', options))
}
