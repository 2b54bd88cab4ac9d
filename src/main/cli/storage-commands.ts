// What the store takes on disk, and giving it back.
import type { Command } from 'commander'
import { Refusal } from '../../shared/text/errors.ts'
import { clip, formatBytes } from '../../shared/text/format.ts'
import { summaryOf } from '../../shared/views/summary.ts'
import { addCommand, withHost } from './command.ts'
import { type OutputOptions, print } from './output.ts'
import { section } from './wording.ts'

const sizeLine = (bytes: number, what: string): string => `${formatBytes(bytes).padStart(10)}  ${what}`

export function addStorageCommands(program: Command): void {
  addCommand(program, 'storage', 'Show what logs, snapshots and copies take on disk')
    .option('--collect', 'first remove the snapshots and copies that no run needs')
    .action((options: OutputOptions & { collect?: boolean }) =>
      withHost(async (host) => {
        const { collect, storageOf, totalBytes } = await import('../maintenance/storage.ts')
        const freed = options.collect ? (await collect(host)).freedBytes : null
        const storage = await storageOf(host)
        const runs = host.reader
          .cards()
          .map(({ run, name }) => ({ run, name, bytes: storage.runs[run] ?? 0 }))
          .toSorted((a, b) => b.bytes - a.bytes)
        const sizes = {
          home: host.store.home,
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
    .option('--force', 'even if it has staged changes that were never applied')
    .action((name: string, options: OutputOptions & { force?: boolean }) =>
      withHost(async (host) => {
        const { deleteRun } = await import('../maintenance/storage.ts')
        const { settledState } = await import('../runs/restore.ts')
        const run = host.store.runs.find(name)
        const state = options.force ? undefined : await settledState(host, run)
        if (state?.restoring)
          throw new Refusal(
            `Run ${run} was interrupted half-way through \`nightdesk ${state.restoring.purpose}\`. Finish that first, or add --force.`,
          )
        if (state?.ending && summaryOf(state).staged)
          throw new Refusal(
            `Run ${run} has staged changes that were never applied. Keep them with \`nightdesk apply ${run}\`, or add --force to lose them.`,
          )
        await deleteRun(host, run)
        print(options, { run, deleted: true }, () => `Deleted run ${run}.`)
      }),
    )
}
