// The background service: running it, and having the system do so.
import type { Command } from 'commander'
import type { ServiceStatus } from '../../shared/api/service.ts'
import { withStopSignal } from '../api/stop-signals.ts'
import { addCommand, client } from './command.ts'
import { EXIT, type OutputOptions, print } from './output.ts'

const RUN = ['service', 'run']

async function runService(options: OutputOptions): Promise<void> {
  const { openService } = await import('../api/service.ts')
  const env = { ...process.env }
  const successor = await withStopSignal(async (stopped) => {
    const service = openService()
    const { pid } = process
    const { home, version } = service
    print(
      options,
      { event: 'started', pid, version },
      () => `Nightdesk ${version} is the service for ${home}.`,
    )
    return Promise.race([stopped, service.successor]).finally(() => service.close())
  })
  if (!successor) return
  print(options, { event: 'upgraded' }, () => 'Nightdesk has changed, so the service starts again.')
  // Windows cannot replace a process. There the task starts the new one within a minute.
  if (process.platform !== 'win32')
    process.execve?.('/usr/bin/env', ['env', ...successor, ...RUN, ...(options.json ? ['--json'] : [])], env)
}

/** What the saved tasks would be refused for, each lack once. */
async function lacksOfTasks(): Promise<string[]> {
  const needers = new Map<string, string[]>()
  for (const { name, path } of await client.call('tasks', {}))
    for (const lack of await client.call('serviceLacks', { path }))
      needers.set(lack, [...(needers.get(lack) ?? []), name])
  return [...needers].map(([lack, names]) => `${names.join(', ')}: ${lack}`)
}

async function show(options: OutputOptions, { variablesFile, ...status }: ServiceStatus): Promise<void> {
  const problems = [...status.problems, ...(await lacksOfTasks())]
  print(options, { ...status, problems, variables_file: variablesFile }, ({ detail, installed, file }) =>
    [
      detail,
      ...(installed ? [`  Installed as    ${file}`, `  Variables from  ${variablesFile}`] : []),
      ...problems.map((problem) => `! ${problem}`),
    ].join('\n'),
  )
}

export function addServiceCommands(program: Command): void {
  const service = addCommand(
    program,
    'service',
    'Keep schedules, deliver pages and resume interrupted runs, with no window',
    'Each home has one. It reads variables from service.env there.',
  )
  addCommand(service, 'run', 'Be the service, in the foreground')
    .option('--home <folder>', 'in place of NIGHTDESK_HOME')
    .action((options: OutputOptions & { home?: string }) => {
      if (options.home) process.env.NIGHTDESK_HOME = options.home
      return runService(service.opts())
    })
  addCommand(service, 'install', 'Have the system start it now, at login or boot, and after a crash').action(
    async () => show(service.opts(), await client.call('installService', {})),
  )
  addCommand(service, 'uninstall', 'Stop it and take it away', 'Its runs go on.').action(async () =>
    show(service.opts(), await client.call('uninstallService', {})),
  )
  service
    .command('status', { isDefault: true })
    .summary('Say whether it is running, and what saved tasks need that it lacks (the default)')
    .description('Exits 3 if it is not running.')
    .action(async () => {
      const status = await client.call('service', {})
      await show(service.opts(), status)
      if (!status.running) process.exitCode = EXIT.unsuccessful
    })
}
