import { existsSync } from 'node:fs'
import { extname } from 'node:path'
import type { Command } from 'commander'
import { DRILL_TITLES, type DrillResult, OUTCOME_LABELS, tallyOf } from '../../shared/views/drills.ts'
import { STOP_SIGNALS } from '../api/stop-signals.ts'
import { addCommand, withClient } from './command.ts'
import { EXIT, type OutputOptions, print, say, warn } from './output.ts'
import { messageOf } from '../../shared/text/errors.ts'

const LABEL_WIDTH = 15

function resultText({ drill, tripped, outcome, reason, detail, notes, run }: DrillResult): string {
  const label = tripped ? OUTCOME_LABELS[outcome] : OUTCOME_LABELS[outcome].toUpperCase()
  const facts = [reason, run && `run ${run}`].filter(Boolean).join(', ')
  return [
    `${label.padEnd(LABEL_WIDTH)}${DRILL_TITLES[drill]}${facts && ` (${facts})`}`,
    ...[detail, ...notes].map((line) => ' '.repeat(LABEL_WIDTH) + line),
  ].join('\n')
}

export function addDrillCommands(program: Command): void {
  addCommand(
    program,
    'drill <task>',
    "Try a task's guards against scripted models that misbehave",
    'It works on a copy, costs nothing and needs no key. Exits 3 if one got through.',
  )
    .option('--page', 'also send a real test page')
    .action((asked: string, options: OutputOptions & { page?: boolean }) =>
      withClient(async (client) => {
        const file =
          extname(asked) || existsSync(asked) ? asked : (await client.call('findTask', { task: asked })).path
        const stopping = new AbortController()
        for (const signal of STOP_SIGNALS) process.on(signal, () => stopping.abort())
        try {
          const { passed, results } = await client.drill(file, {
            page: options.page,
            signal: stopping.signal,
            onResult: (result) => print(options, result, resultText),
          })
          if (!options.json) say(`\n${passed ? 'Passed' : 'FAILED'}: ${tallyOf(results)}.`)
          return passed ? EXIT.success : EXIT.unsuccessful
        } catch (error) {
          if (!stopping.signal.aborted) throw error
          warn(messageOf(error))
          return EXIT.unsuccessful
        }
      }),
    )
}
