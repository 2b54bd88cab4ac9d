import type { Command } from 'commander'
import { type Host, leaveHost, openHost } from '../runs/host.ts'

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

/** Runs a command's work on the store. A number that it returns is the exit code. */
export async function withHost(work: (host: Host) => Promise<number | void> | number | void): Promise<void> {
  const host = openHost()
  try {
    process.exitCode = (await work(host)) ?? 0
  } finally {
    await leaveHost(host)
  }
}
