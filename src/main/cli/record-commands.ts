// Reading the record, exporting it, and giving back the space that it takes.
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import { Refusal, codeOf } from '../../shared/text/errors.ts'
import { clip, formatCount, plural, formatBytes } from '../../shared/text/format.ts'
import { MAX_MATCHES, type Match } from '../../shared/views/search.ts'
import type { LogCheck } from '../../shared/api/review.ts'
import { addCommand, client } from './command.ts'
import { showRemedies } from './mending.ts'
import { EXIT, type OutputOptions, print, printList, warn } from './output.ts'
import { reportMarkdown } from './report-markdown.ts'
import { indent, runLine, summaryText, section } from './wording.ts'
import { causeOf } from '../workspace/files.ts'
import { writeAtomically } from '../workspace/atomic-write.ts'
import { totalBytes } from '../../shared/api/maintenance.ts'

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

function chainText(chain: LogCheck): string {
  if (!chain.ok) return chain.problem
  const { events, head, warnings, known } = chain
  const reach = warnings.length > 0 ? ' as far as it goes' : ''
  return [`The chain is intact${reach}: ${plural(events, 'event')}, head ${head}.`, known ?? []]
    .flat()
    .join('\n')
}

const FORMATS = ['html', 'csv'] as const
type ExportOptions = OutputOptions & Partial<Record<(typeof FORMATS)[number], string>>

async function save(file: string, text: string): Promise<void> {
  try {
    await writeAtomically(file, text)
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'its folder does not exist' : causeOf(error)
    throw new Refusal(`${file} cannot be written: ${cause}.`)
  }
}

const sizeLine = (bytes: number, what: string): string => `${formatBytes(bytes).padStart(10)}  ${what}`

export function addRecordCommands(program: Command): void {
  program.commandsGroup('The record:')

  addCommand(program, 'runs', 'List every run, newest first').action(async (options: OutputOptions) =>
    printList(
      options,
      await client.call('runs', {}),
      runLine,
      'No runs yet. `nightdesk example` has some to try.',
    ),
  )

  addCommand(program, 'show <run>', "Show a run's summary, also while it runs").action(
    async (name: string, options: OutputOptions) => {
      await client.call('lookAgain', { run: name })
      const summary = await client.call('summary', { run: name })
      print(options, summary, summaryText)
      await showRemedies(summary.run, options)
    },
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
    .action(async (words: string[], options: OutputOptions & { run?: string; limit: number }) => {
      const { run, limit } = options
      const runs = run === undefined ? undefined : [run]
      const { matches, more, behind } = await client.call('search', {
        text: words.join(' '),
        limit,
        runs,
        wait: true,
      })
      printList(options, matches, matchText, 'Nothing matches.')
      if (more) warn(`There are more matches than these ${formatCount(limit)}. Raise --limit, or add a word.`)
      if (behind > 0)
        warn(
          `${plural(behind, 'run')} could not be searched in full: the disk is full or the database is locked.`,
        )
    })

  addCommand(program, 'report', 'Print the morning report as Markdown')
    .option('--since <time>', 'a time such as 12h, or a date such as 2026-03-05', '24h')
    .action(async (options: OutputOptions & { since: string }) =>
      print(options, await client.call('report', { since: options.since }), reportMarkdown),
    )

  addCommand(
    program,
    'log <run>',
    "Print a run's log as JSON Lines",
    'Save it to a file to keep, send or `verify`.',
  ).action(async (name: string) => {
    for (const line of client.logLines(name)) {
      try {
        if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain')
      } catch {
        // Its reader has gone, as `head` does.
        return
      }
    }
  })

  addCommand(
    program,
    'verify <run|file>',
    'Check the hash chain of a run or a saved log',
    'Exits 3 and names the first bad event if it is broken. It warns of a log that looks cut off, but only --head can prove that one is whole.',
  )
    .option('--head <hash>', 'a hash that the log must contain, from a summary kept elsewhere', parseHead)
    .action(async (target: string, { head, ...options }: OutputOptions & { head?: string }) => {
      const isFile = existsSync(target) || /[./\\]/.test(target)
      const chain = await (isFile
        ? client.verifyFile(target, head)
        : client.call('verify', { run: target, head }))
      print(options, chain, chainText)
      for (const warning of chain.warnings) warn(`Warning: ${warning}`)
      if (!chain.ok) process.exitCode = EXIT.unsuccessful
    })

  addCommand(
    program,
    'export <run>',
    'Save a run as one HTML file, or its items as CSV',
    'With neither option, the HTML file goes into the current folder.',
  )
    .option('--html <file>', 'the whole run, for reading in a browser')
    .option('--csv <file>', 'its items, for a spreadsheet')
    .action(async (name: string, options: ExportOptions) => {
      const { run } = await client.call('summary', { run: name })
      if (options.html && options.csv && resolve(options.html) === resolve(options.csv))
        throw new Refusal('--html and --csv name the same file.')
      const asked = FORMATS.filter((format) => options[format])
      // Both are made before either is written, so that a refusal leaves nothing behind.
      const files = await Promise.all(
        (asked.length > 0 ? asked : (['html'] as const)).map(async (format) => {
          const exported = await client.call('exportRun', { run, format })
          return { format, file: resolve(options[format] || exported.name), text: exported.text }
        }),
      )
      for (const { format, file, text } of files) {
        if (asked.length === 0 && existsSync(file))
          throw new Refusal(`${file} already exists. Name a file with --html.`)
        await save(file, text)
        print(options, { run, format, file }, () => `Wrote ${file}`)
      }
    })

  addCommand(program, 'storage', 'Show what logs, snapshots and copies take on disk')
    .option('--collect', 'first remove the snapshots and copies that no run needs')
    .action(async (options: OutputOptions & { collect?: boolean }) => {
      const freed = options.collect ? (await client.call('collect', {})).freedBytes : null
      const storage = await client.call('storage', {})
      const runs = (await client.call('runs', {}))
        .map(({ run, name }) => ({ run, name, bytes: storage.runs[run] ?? 0 }))
        .toSorted((a, b) => b.bytes - a.bytes)
      const sizes = {
        home: storage.home,
        log_bytes: storage.logBytes,
        snapshot_bytes: storage.snapshotBytes,
        work_bytes: storage.workBytes,
        ocr_bytes: storage.ocrBytes,
        freed_bytes: freed,
        runs,
      }
      print(options, sizes, () =>
        [
          ...(freed === null ? [] : [`Freed ${formatBytes(freed)}.`, '']),
          sizeLine(storage.logBytes, 'logs'),
          sizeLine(storage.snapshotBytes, 'snapshots and pictures'),
          sizeLine(storage.workBytes, 'staged copies and examples'),
          sizeLine(storage.ocrBytes, 'OCR weights and the text of scans'),
          sizeLine(totalBytes(storage), `in all, in ${sizes.home}`),
          ...section(
            '`nightdesk delete RUN` would free about:',
            runs.map(({ run, name, bytes }) => sizeLine(bytes, `${run}  ${clip(name, 50)}`)),
          ),
        ].join('\n'),
      )
    })

  addCommand(
    program,
    'delete <run>',
    "Delete a run's log, snapshots and copies",
    'It can then no longer be undone or forked. Your own folder is not touched.',
  )
    .option(
      '--force',
      'even with unapplied changes, files taken from protected paths, or an undo or apply half done',
    )
    .action(async (name: string, options: OutputOptions & { force?: boolean }) => {
      const { run } = await client.call('deleteRun', { run: name, force: options.force })
      print(options, { run, deleted: true }, () => `Deleted run ${run}.`)
    })
}
