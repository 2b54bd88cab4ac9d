import type { Command } from 'commander'
import { withStopSignal } from '../api/stop-signals.ts'
import { addCommand } from './command.ts'
import { type OutputOptions, print } from './output.ts'

export function addServiceCommands(program: Command): void {
  addCommand(program, 'service <action>', 'Keep schedules and deliver pages with no window').action(
    (_action: string, options: OutputOptions) =>
      withStopSignal(async (stopped) => {
        const service = (await import('../api/service.ts')).openService()
        print(
          options,
          { event: 'started', pid: process.pid },
          () => `The service is running for ${service.home}.`,
        )
        await stopped
        await service.close()
      }),
  )
}
