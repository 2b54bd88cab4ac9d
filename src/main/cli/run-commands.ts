// Starting a run, and talking to one that is live.
import { setTimeout as sleep } from 'node:timers/promises'
import { type Command, InvalidArgumentError } from 'commander'
import { summaryOf } from '../../shared/views/summary.ts'
import { count } from '../../shared/text/units.ts'
import { steerRun, stopRun } from '../runs/control.ts'
import { addApprovalCommands } from './approval-commands.ts'
import { addCommand, withHost } from './command.ts'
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
      withHost(async (host) => {
        const { jobFrom, startRun } = await import('../runs/start.ts')
        const { dangersOf } = await import('../tasks/briefing.ts')
        const job = { ...jobFrom(taskFile), tryFirst: options.first }
        for (const danger of dangersOf(job.task)) warn(`Warning: ${danger}`)
        return watchInForeground(host, await startRun(host, job), options)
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
      withHost(async (host) => {
        const { resumeRun } = await import('../runs/resume.ts')
        const { steps, tokens, usd, time, note } = options
        const request = { limits: { steps, tokens, usd, time }, note }
        return watchInForeground(host, await resumeRun(host, host.store.runs.find(name), request), options)
      }),
    )

  addCommand(
    program,
    'steer <run> <text...>',
    'Give a live run a note',
    'The model reads it at its next step.',
  ).action((name: string, words: string[], options: OutputOptions) =>
    withHost((host) => {
      const run = host.store.runs.find(name)
      steerRun(host, run, words.join(' '))
      print(options, { run, steered: true }, () => `Run ${run} will read it at its next step.`)
    }),
  )

  addApprovalCommands(program)

  addCommand(program, 'stop <run>', 'Stop a live run', 'It works on a run of any process.').action(
    (name: string, options: OutputOptions) =>
      withHost(async (host) => {
        const run = host.store.runs.find(name)
        stopRun(host, run)
        const deadline = Date.now() + STOP_WAIT_MS
        while (!host.reader.state(run).ending && Date.now() < deadline) await sleep(50)
        print(options, summaryOf(host.reader.state(run)), ({ reason }) =>
          reason
            ? `Run ${run} has ended (${reason}).`
            : `Run ${run} has been told to stop, and has not answered yet.`,
        )
      }),
  )
}
