import type { Command } from 'commander'
import { Client } from '../api/client.ts'

/** It opens the store when a command first needs it, and `main.ts` closes it. */
export const client = new Client()

/** Every command takes `--json`, before or after its name. */
export function addCommand(program: Command, usage: string, summary: string, more = ''): Command {
  return program
    .command(usage)
    .summary(summary)
    .description(`${summary}. ${more}`.trim())
    .hook('preAction', (command) => {
      command.setOptionValue('json', program.getOptionValue('json'))
    })
}
