// The console, the examples and the state of this machine.
import { existsSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { type Command, InvalidArgumentError } from 'commander'
import { z } from 'zod'
import type { HealthCheck } from '../../shared/api/maintenance.ts'
import { packagePath } from '../package-paths.ts'
import { addCommand, client } from './command.ts'
import { addOcrCommand } from './ocr-commands.ts'
import { EXIT, type OutputOptions, print, printList } from './output.ts'
import type { Example } from '../../shared/api/tasks.ts'

const MARKS: Record<HealthCheck['status'], string> = { ok: '✓', warning: '!', failed: '✗' }

const checkLine = ({ name, status, detail }: HealthCheck): string =>
  `${MARKS[status]} ${name.padEnd(10)} ${detail}`

function printExamples(options: OutputOptions, examples: Example[]): void {
  const width = Math.max(...examples.map(({ name }) => name.length))
  printList(options, examples, ({ name, description }) => `${name.padEnd(width)}  ${description}`)
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text)
  throw new InvalidArgumentError('A port is a number from 0 to 65535.')
}

export function addMachineCommands(program: Command): void {
  program.commandsGroup('This machine:')

  addCommand(
    program,
    'serve',
    'Serve the console to a browser, on loopback',
    'Prints one address, which carries the access token.',
  )
    .option('--port <number>', 'the port; 0 takes any free one', parsePort, 0)
    .action(async (options: OutputOptions & { port: number }) => {
      const { serve } = await import('./open-console.ts')
      await serve(options)
    })

  addCommand(
    program,
    'example [name] [folder]',
    'List the examples, or copy one into a folder',
    "They run with no key, on scripted replies and real tools. The folder is the example's name by default.",
  ).action(async (name: string | undefined, folder: string | undefined, options: OutputOptions) => {
    if (!name) return printExamples(options, await client.examples())
    const task = await client.copyExample(name, folder ?? name)
    const suite = join(dirname(task), 'suite.yaml')
    const [command, file] = existsSync(suite) ? ['eval', suite] : ['run', task]
    print(options, { name, task }, () => `Copied. Now: nightdesk ${command} "${relative('.', file)}"`)
  })

  addCommand(
    program,
    'schema',
    'Print the JSON Schema of task files',
    'An editor completes and checks a task file with it.',
  ).action((options: OutputOptions) => {
    const text = readFileSync(packagePath('resources', 'task.schema.json'), 'utf8')
    print(options, z.looseObject({}).parse(JSON.parse(text)), () => text.trimEnd())
  })

  addOcrCommand(program)

  addCommand(
    program,
    'doctor',
    'Check that this machine is ready',
    'Each provider that is set up is asked for one tool call, which is paid for. Exits 3 if a check failed.',
  )
    .option('--provider <name>', 'try only this provider')
    .option('--model <name>', 'try this model')
    .option('--offline', 'contact no provider')
    .option('--page', 'also send a test page to the webhook in the settings')
    .action(
      async (
        options: OutputOptions & { page?: boolean; offline?: boolean; provider?: string; model?: string },
      ) => {
        const { page, offline, provider, model } = options
        const checks = await client.call('doctor', {
          page,
          models: offline ? undefined : { provider, model },
        })
        printList(options, checks, checkLine)
        if (checks.some(({ status }) => status === 'failed')) process.exitCode = EXIT.unsuccessful
      },
    )
}
