// Starting a run, and talking to one that is live.
import { setTimeout as sleep } from 'node:timers/promises'
import { type Command, InvalidArgumentError } from 'commander'
import { count } from '../../shared/text/units.ts'
import { addApprovalCommands } from './approval-commands.ts'
import { addCommand, withClient } from './command.ts'
import { watchInForeground } from './foreground.ts'
import { type OutputOptions, print, warn } from './output.ts'

const STOP_WAIT_MS = 5000

type ResumeOptions = OutputOptions & Partial<Record<'steps' | 'tokens' | 'usd' | 'time' | 'note', string>>

function parseCount(text: string): number {
  const { data } = count().safeParse(text)
  if (!data) throw new InvalidArgumentError('It must be a whole number, from 1.')
  return data
}

export function addRunCommands(program: Command): void {
  program.commandsGroup('Running:')

  addCommand(
    program,
    'run <task>',
    'Run a task file, with live progress',
    'On a terminal it asks about calls that need approval; otherwise they wait for `approve` or the console. The last --json line is the summary.',
  )
    .option(
      '--first <n>',
      'with items.separately: stop after N items, and say what the rest should take',
      parseCount,
    )
    .action((taskFile: string, options: OutputOptions & { first?: number }) =>
      withClient(async (client) => {
        const { run, warnings } = await client.call('startTask', { path: taskFile, tryFirst: options.first })
        for (const warning of warnings) warn(`Warning: ${warning}`)
        return watchInForeground(client, run, options)
      }),
    )

  addCommand(
    program,
    'resume <run>',
    'Continue a run that has ended',
    'Its history and meters carry over, so the limits are new totals, not extras.',
  )
    .option('--steps <n>', 'the new limit on steps')
    .option('--tokens <n>', 'the new limit on tokens')
    .option('--usd <x>', 'the new limit on money')
    .option('--time <t>', 'the new limit on working time, such as 3h')
    .option('--note <text>', 'something for the model to know')
    .action((name: string, options: ResumeOptions) =>
      withClient(async (client) => {
        const { steps, tokens, usd, time, note } = options
        const { run } = await client.call('resume', { run: name, limits: { steps, tokens, usd, time }, note })
        return watchInForeground(client, run, options)
      }),
    )

  addCommand(
    program,
    'steer <run> <text...>',
    'Give a live run a note',
    'The model reads it at its next step.',
  ).action((name: string, words: string[], options: OutputOptions) =>
    withClient(async (client) => {
      const { run } = await client.call('steer', { run: name, text: words.join(' ') })
      print(options, { run, steered: true }, () => `Run ${run} will read it at its next step.`)
    }),
  )

  addApprovalCommands(program)

  addCommand(program, 'stop <run>', 'Stop a live run', 'It works on a run of any process.').action(
    (name: string, options: OutputOptions) =>
      withClient(async (client) => {
        await client.call('stop', { run: name })
        const deadline = Date.now() + STOP_WAIT_MS
        let summary = await client.call('summary', { run: name })
        while (!summary.reason && Date.now() < deadline)
          summary = await sleep(50).then(() => client.call('summary', { run: name }))
        print(options, summary, ({ run, reason }) =>
          reason
            ? `Run ${run} has ended (${reason}).`
            : `Run ${run} has been told to stop, and has not answered yet.`,
        )
      }),
  )
}
