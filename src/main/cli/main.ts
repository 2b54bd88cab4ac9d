import { Command, CommanderError } from 'commander'
import { Refusal } from '../../shared/text/errors.ts'
import { programVersion } from '../package-paths.ts'
import { explainFailure } from '../api/client.ts'
import { limitHeapGrowth } from '../api/heap-growth.ts'
import { EXIT, warn } from './output.ts'
import { addCommands } from './all-commands.ts'
import { client } from './command.ts'

const AFTER_HELP = `
Try it with no key:
  nightdesk example dockets job && nightdesk run job/task.yaml

A run may be named by the start of its id.

Exit codes:
  0  success
  1  the API or the machine failed for good
  2  a bad task or call; nothing was started
  3  any other ending, a failed check, or a conflict left alone

Environment:
  NIGHTDESK_HOME                          where runs and settings are kept
  NIGHTDESK_OCR_MODELS                    a folder of OCR weights, in place of the download
  HF_ENDPOINT                             a mirror to download them from
  ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL   the provider anthropic, which is the default
  OPENAI_API_KEY, OPENAI_BASE_URL         the provider openai
  OPENROUTER_API_KEY                      the provider openrouter
  OLLAMA_HOST                             the provider ollama`

// The desktop app may start the service on Electron, which would take an .asar file for a folder.
process.noAsar = true
limitHeapGrowth()

const program = new Command('nightdesk')
  .description(
    'Leave an agent working on a folder, with limits, approvals and a record.\nWith no command, opens the console.',
  )
  .version(programVersion())
  .option('--json', 'print JSON Lines and nothing else')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('See `nightdesk --help`.')
  .exitOverride()
  .addHelpText('after', AFTER_HELP)
addCommands(program)

// A run must outlive whatever reads its output, such as `head` or a closed terminal.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => stream.destroy())

try {
  const args = process.argv.slice(2)
  if (args.every((arg) => arg === '--json')) {
    const { openDesktop } = await import('./open-console.ts')
    await openDesktop({ json: args.length > 0 })
  } else {
    await program.parseAsync(args, { from: 'user' }).finally(() => client.close())
  }
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.success : EXIT.refused
  } else {
    warn(explainFailure(error))
    process.exitCode = error instanceof Refusal ? EXIT.refused : EXIT.error
  }
}
