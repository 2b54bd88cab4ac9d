import { existsSync, realpathSync, writeFileSync } from 'node:fs'
import { type Command, InvalidArgumentError } from 'commander'
import type { z } from 'zod'
import { Refusal } from '../../shared/text/errors.ts'
import { type Suite, suiteSchema } from '../../shared/task/evals.ts'
import { formatUsd, plural } from '../../shared/text/format.ts'
import { STOP_SIGNALS } from '../api/stop-signals.ts'
import { addCommand, withClient } from './command.ts'
import { evalJson, evalText, hasPassed, trialLine } from './eval-wording.ts'
import { junitOf, requireWritable } from './junit.ts'
import { EXIT, type OutputOptions, print, warn } from './output.ts'
import { Client } from '../api/client.ts'

type EvalOptions = OutputOptions & Partial<Pick<Suite, 'trials' | 'usd'>> & { junit?: string }

const parseAs =
  (schema: z.ZodType<number>) =>
  (text: string): number => {
    const parsed = schema.safeParse(text)
    if (parsed.success) return parsed.data
    throw new InvalidArgumentError(`It ${parsed.error.issues[0]?.message}.`)
  }

async function evaluate(client: Client, file: string, options: EvalOptions): Promise<number> {
  const { junit, trials, usd } = options
  const live: Awaited<ReturnType<Client['evaluate']>> = await client.evaluate(file, {
    trials,
    usd,
    onLoaded(inputs) {
      if (junit === undefined) return
      if (existsSync(junit) && inputs.includes(realpathSync.native(junit)))
        throw new Refusal(`--junit would overwrite ${junit}, which the eval reads. Name another file.`)
      requireWritable(junit)
    },
    onTrial: (result, trial) =>
      print(options, { event: 'trial', task: result.task, name: result.name, ...trial }, () =>
        trialLine(live.record, result, trial),
      ),
  })
  for (const signal of STOP_SIGNALS) process.on(signal, () => live.stop())
  print(options, { event: 'started', eval: live.record.id }, () => {
    const { name, cases, capUsd } = live.record
    const size = `${plural(cases.length, 'case')}, ${plural(cases[0]?.trials.length ?? 0, 'trial')} each`
    return `${name}: ${size}, within ${formatUsd(capUsd)}. Ctrl-C stops it.\n`
  })

  const record = await live.done
  print(options, evalJson(record), () => evalText(record))
  if (record.problem) warn(record.problem)
  if (junit) writeFileSync(junit, junitOf(record))
  if (record.problem) return EXIT.error
  return hasPassed(record) ? EXIT.success : EXIT.unsuccessful
}

export function addEvalCommands(program: Command): void {
  program.commandsGroup('Before leaving it alone:')

  addCommand(
    program,
    'eval <suite>',
    'Run a suite of trials on copies, and score it',
    'Exits 3 unless every case reaches min_pass_rate. `nightdesk example evals` copies a suite that needs no key.',
  )
    .option('--junit <file>', 'also write the results as JUnit XML')
    .option('--trials <number>', "for each case, in place of the suite's", parseAs(suiteSchema.shape.trials))
    .option('--usd <dollars>', "for the whole suite, in place of the suite's", parseAs(suiteSchema.shape.usd))
    .action((file: string, options: EvalOptions) =>
      withClient(async (client) => evaluate(client, file, options)),
    )

  addCommand(
    program,
    'save-eval <run> [folder]',
    'Turn a run into a suite, with its folder as it was at the start',
    "The folder must be new or empty. By default it is made in Nightdesk's home.",
  ).action((name: string, folder: string | undefined, options: OutputOptions) =>
    withClient(async (client) => {
      const saved = await client.call('saveAsEval', { run: name, folder })
      print(options, saved, ({ path, notes }) => [...notes, `Now: nightdesk eval "${path}"`].join('\n'))
    }),
  )
}
