// Reading the record.
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { Refusal } from '../../shared/text/errors.ts'
import { clip, formatCount, plural } from '../../shared/text/format.ts'
import { MAX_MATCHES, type Match } from '../../shared/views/search.ts'
import type { Verdict } from '../../shared/api/review.ts'
import { addCommand, withClient } from './command.ts'
import { EXIT, type OutputOptions, print, printList, warn } from './output.ts'
import { reportMarkdown } from './report-markdown.ts'
import { indent, runLine, summaryText } from './wording.ts'

function parseHead(text: string): string {
  const head = text.trim().toLowerCase()
  if (!/^[0-9a-f]{64}$/.test(head))
    throw new Refusal('--head takes a whole hash of 64 hex digits, as in a summary.')
  return head
}

function parseLimit(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MAX_MATCHES) return Number(text)
  throw new Refusal(`--limit takes a whole number from 1 to ${formatCount(MAX_MATCHES)}.`)
}

const matchText = ({ run, name, step, excerpt }: Match): string =>
  `${run}  ${clip(name, 40)}, ${step > 0 ? `step ${step}` : 'at the start'}\n${indent(excerpt)}`

function report(verdict: Verdict, options: OutputOptions): number {
  print(options, verdict, () =>
    verdict.ok
      ? `The chain is intact: ${plural(verdict.events, 'event')}, head ${verdict.head}.`
      : verdict.problem,
  )
  return verdict.ok ? EXIT.success : EXIT.unsuccessful
}

export function addRecordCommands(program: Command): void {
  program.commandsGroup('The record:')

  addCommand(program, 'runs', 'List every run, newest first').action((options: OutputOptions) =>
    withClient(async (client) =>
      printList(
        options,
        await client.call('runs', {}),
        runLine,
        'No runs yet. `nightdesk example` has some to try.',
      ),
    ),
  )

  addCommand(program, 'show <run>', "Show a run's summary, also while it runs").action(
    (name: string, options: OutputOptions) =>
      withClient(async (client) => print(options, await client.call('summary', { run: name }), summaryText)),
  )

  addCommand(
    program,
    'search <text...>',
    'Find the steps of any run that hold some text',
    'Any part of a word or a file name will do. Case and accents do not count.',
  )
    // Text such as `-03-05` is a part of a file name, not an option.
    .allowUnknownOption()
    .option('--run <run>', 'only in this run')
    .option('--limit <n>', 'the most matches to print', parseLimit, 200)
    .action((words: string[], options: OutputOptions & { run?: string; limit: number }) =>
      withClient(async (client) => {
        const { run, limit } = options
        const runs = run === undefined ? undefined : [run]
        const { matches, more, behind } = await client.call('search', {
          text: words.join(' '),
          limit,
          runs,
          wait: true,
        })
        printList(options, matches, matchText, 'Nothing matches.')
        if (more)
          warn(`There are more matches than these ${formatCount(limit)}. Raise --limit, or add a word.`)
        if (behind > 0)
          warn(
            `${plural(behind, 'run')} could not be searched in full: the disk is full or the database is locked.`,
          )
      }),
    )

  addCommand(program, 'report', 'Print the morning report as Markdown')
    .option('--since <time>', 'a time such as 12h, or a date such as 2026-03-05', '24h')
    .action((options: OutputOptions & { since: string }) =>
      withClient(async (client) =>
        print(options, await client.call('report', { since: options.since }), reportMarkdown),
      ),
    )

  addCommand(
    program,
    'log <run>',
    "Print a run's log as JSON Lines",
    'Save it to a file to keep, send or `verify`.',
  ).action((name: string) =>
    withClient(async (client) => {
      for (const line of client.logLines(name)) {
        if (process.stdout.write(`${line}\n`)) continue
        const isRead = await once(process.stdout, 'drain').then(
          () => true,
          () => false,
        )
        if (!isRead) return
      }
    }),
  )

  addCommand(
    program,
    'verify <run|file>',
    'Check the hash chain of a run or a saved log',
    'Exits 3 and names the first bad event if it is broken. Only --head can show that the end was cut off.',
  )
    .option('--head <hash>', 'a hash that the log must contain, from a summary kept elsewhere', parseHead)
    .action((target: string, { head, ...options }: OutputOptions & { head?: string }) =>
      withClient(async (client) => {
        const isFile = existsSync(target) || /[./\\]/.test(target)
        return report(
          await (isFile ? client.verifyFile(target, head) : client.call('verify', { run: target, head })),
          options,
        )
      }),
    )
}
