// What the store takes on disk, and giving it back.
import type { Command } from 'commander'
import { clip, formatBytes } from '../../shared/text/format.ts'
import { addCommand, withClient } from './command.ts'
import { type OutputOptions, print } from './output.ts'
import { section } from './wording.ts'
import { totalBytes } from '../../shared/api/maintenance.ts'

const sizeLine = (bytes: number, what: string): string => `${formatBytes(bytes).padStart(10)}  ${what}`

export function addStorageCommands(program: Command): void {
  addCommand(program, 'storage', 'Show what logs, snapshots and copies take on disk')
    .option('--collect', 'first remove the snapshots and copies that no run needs')
    .action((options: OutputOptions & { collect?: boolean }) =>
      withClient(async (client) => {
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
          freed_bytes: freed,
          runs,
        }
        print(options, sizes, () =>
          [
            ...(freed === null ? [] : [`Freed ${formatBytes(freed)}.`, '']),
            sizeLine(storage.logBytes, 'logs'),
            sizeLine(storage.snapshotBytes, 'snapshots and pictures'),
            sizeLine(storage.workBytes, 'staged copies and examples'),
            sizeLine(totalBytes(storage), `in all, in ${sizes.home}`),
            ...section(
              '`nightdesk delete RUN` would free about:',
              runs.map(({ run, name, bytes }) => sizeLine(bytes, `${run}  ${clip(name, 50)}`)),
            ),
          ].join('\n'),
        )
      }),
    )

  addCommand(
    program,
    'delete <run>',
    "Delete a run's log, snapshots and copies",
    'It can then no longer be undone or forked. Your own folder is not touched.',
  )
    .option('--force', 'even with staged changes that were never applied, or an undo or apply half done')
    .action((name: string, options: OutputOptions & { force?: boolean }) =>
      withClient(async (client) => {
        const { run } = await client.call('deleteRun', { run: name, force: options.force })
        print(options, { run, deleted: true }, () => `Deleted run ${run}.`)
      }),
    )
}
