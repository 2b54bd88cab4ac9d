// Evals and drills.
import { existsSync, realpathSync, writeFileSync } from 'node:fs'
import { extname } from 'node:path'
import { type Command, InvalidArgumentError } from 'commander'
import type { z } from 'zod'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import { type Suite, suiteSchema } from '../../shared/task/evals.ts'
import { describeEvalCost, mostUsdOf, shortfallOf } from '../../shared/views/eval-cost.ts'
import { STOP_SIGNALS } from '../api/stop-signals.ts'
import { addCommand, client } from './command.ts'
import { evalJson, evalText, hasPassed, trialLine } from './eval-wording.ts'
import { junitOf, requireWritable } from './junit.ts'
import { EXIT, type OutputOptions, print, warn, say } from './output.ts'
import type { LiveEval } from '../api/client.ts'
import { DRILL_TITLES, type DrillResult, OUTCOME_LABELS, tallyOf } from '../../shared/views/drills.ts'

type EvalOptions = OutputOptions & Partial<Pick<Suite, 'trials' | 'usd'>> & { junit?: string }

const parseAs =
  (schema: z.ZodType<number>) =>
  (text: string): number => {
    const parsed = schema.safeParse(text)
    if (parsed.success) return parsed.data
    throw new InvalidArgumentError(`It ${parsed.error.issues[0]?.message}.`)
  }

async function evaluate(file: string, options: EvalOptions): Promise<void> {
  const { junit, trials, usd } = options
  const live: LiveEval = await client.evaluate(file, {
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
  const { cost } = live
  const figures = { likely_usd: cost.likelyUsd, most_usd: mostUsdOf(cost) }
  print(
    options,
    { event: 'started', eval: live.record.id, ...figures },
    () => `${cost.name}: ${describeEvalCost(cost)} Ctrl-C stops it.\n`,
  )
  const shortfall = shortfallOf(cost)
  if (shortfall) warn(shortfall)

  const record = await live.done
  print(options, evalJson(record), () => evalText(record))
  if (record.problem) warn(record.problem)
  if (junit) writeFileSync(junit, junitOf(record))
  if (record.problem) process.exitCode = EXIT.error
  else if (!hasPassed(record)) process.exitCode = EXIT.unsuccessful
}

const LABEL_WIDTH = 15

function drillText({ drill, tripped, outcome, reason, detail, notes, run }: DrillResult): string {
  const label = tripped ? OUTCOME_LABELS[outcome] : OUTCOME_LABELS[outcome].toUpperCase()
  const facts = [reason, run && `run ${run}`].filter(Boolean).join(', ')
  return [
    `${label.padEnd(LABEL_WIDTH)}${DRILL_TITLES[drill]}${facts && ` (${facts})`}`,
    ...[detail, ...notes].map((line) => ' '.repeat(LABEL_WIDTH) + line),
  ].join('\n')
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
    .action(evaluate)

  addCommand(
    program,
    'save-eval <run> [folder]',
    'Turn a run into a suite, with its folder as it was at the start',
    "The folder must be new or empty. By default it is made in Nightdesk's home.",
  ).action(async (name: string, folder: string | undefined, options: OutputOptions) => {
    const saved = await client.call('saveAsEval', { run: name, folder })
    const costs = await client.call('estimateEval', { path: saved.path }).then(
      (cost) => [describeEvalCost(cost), shortfallOf(cost) ?? []].flat(),
      (error: unknown) => [`It cannot be run yet: ${messageOf(error)}`],
    )
    print(options, saved, ({ path, notes }) =>
      [...notes, ...costs, `Now: nightdesk eval "${path}"`].join('\n'),
    )
  })

  addCommand(
    program,
    'drill <task>',
    "Try a task's guards against scripted models that misbehave",
    'It works on a copy, costs nothing and needs no key. Exits 3 if one got through.',
  )
    .option('--page', 'also send a real test page')
    .action(async (asked: string, options: OutputOptions & { page?: boolean }) => {
      const file =
        extname(asked) || existsSync(asked) ? asked : (await client.call('findTask', { task: asked })).path
      const stopping = new AbortController()
      for (const signal of STOP_SIGNALS) process.on(signal, () => stopping.abort())
      try {
        const { passed, results } = await client.drill(file, {
          page: options.page,
          signal: stopping.signal,
          onResult: (result) => print(options, result, drillText),
        })
        if (!options.json) say(`\n${passed ? 'Passed' : 'FAILED'}: ${tallyOf(results)}.`)
        if (!passed) process.exitCode = EXIT.unsuccessful
      } catch (error) {
        if (!stopping.signal.aborted) throw error
        warn(messageOf(error))
        process.exitCode = EXIT.unsuccessful
      }
    })
}
