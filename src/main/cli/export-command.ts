import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import { Refusal, codeOf, messageOf } from '../../shared/text/errors.ts'
import { writeAtomically } from '../workspace/atomic-write.ts'
import { addCommand, withClient } from './command.ts'
import { type OutputOptions, print } from './output.ts'

const FORMATS = ['html', 'csv'] as const
type Options = OutputOptions & Partial<Record<(typeof FORMATS)[number], string>>

async function save(file: string, text: string): Promise<void> {
  try {
    await writeAtomically(file, text)
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'its folder does not exist' : messageOf(error)
    throw new Refusal(`${file} cannot be written: ${cause}.`)
  }
}

export function addExportCommand(program: Command): void {
  addCommand(
    program,
    'export <run>',
    'Save a run as one HTML file, or its items as CSV',
    'With neither option, the HTML file goes into the current folder.',
  )
    .option('--html <file>', 'the whole run, for reading in a browser')
    .option('--csv <file>', 'its items, for a spreadsheet')
    .action((name: string, options: Options) =>
      withClient(async (client) => {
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
      }),
    )
}
