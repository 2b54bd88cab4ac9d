// What a run did to its folder: seeing it, taking it back, applying it and branching from it.
import { isAbsolute, relative, sep } from 'node:path'
import { type Command, InvalidArgumentError, Option } from 'commander'
import type { Applying, Restoration } from '../../shared/log/files.ts'
import { countChanges } from '../../shared/log/ignored.ts'
import { KEPT_WORDS, type KeptVersion } from '../../shared/log/kept.ts'
import { describeBranch } from '../../shared/text/branch.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { formatBytes, plural } from '../../shared/text/format.ts'
import { DONE, changeJson, changeLine, leftOutLine, leftOutOf, restorationText } from './change-wording.ts'
import { addCommand, client } from './command.ts'
import { watchInForeground } from './foreground.ts'
import { EXIT, type OutputOptions, emit, print, say, warn } from './output.ts'
import { indent, section, standingText } from './wording.ts'
import type { RunDiff } from '../../shared/api/runs.ts'

type DiffOptions = OutputOptions & { stat?: boolean; all?: boolean }
type RestoreOptions = OutputOptions & { dryRun?: boolean }
type UndoOptions = RestoreOptions & { toStep?: number; step?: number; file?: string }

const stepFrom = (first: number) => (text: string) => {
  if (/^\d{1,9}$/.test(text.trim()) && Number(text) >= first) return Number(text)
  throw new InvalidArgumentError(`A step is a whole number from ${first}.`)
}

/** A shell completes names as `./a.txt`, `sub/` or in full; the log has them relative to the folder. */
export function pathInFolder(typed: string, folder: string): string {
  const path = isAbsolute(typed) ? relative(folder, typed) : typed
  return (
    path
      .split(sep === '/' ? '/' : /[\\/]/)
      .filter((name) => name !== '' && name !== '.')
      .join('/') ||
    (typed && '.')
  )
}

function showDiff({ run, isStaged, ...found }: RunDiff, options: DiffOptions): void {
  const isFolding = !options.json && !options.all
  const changes = found.changes.filter(({ fold }) => !isFolding || !fold)
  const folds = isFolding ? found.folds : []
  for (const { compared, ...change } of changes) {
    const diff = compared?.kind === 'text' ? compared.diff : null
    const note = compared?.kind === 'other' ? compared.text : null
    const cells = compared?.kind === 'other' ? compared.grid : undefined
    print(
      options,
      {
        ...changeJson(change),
        diff,
        note,
        cells,
        ignored: Boolean(change.fold),
        by_setup: Boolean(change.isBySetup),
      },
      () =>
        [changeLine(change, DONE) + (change.isBySetup ? ' (by set-up)' : ''), diff ?? (note && indent(note))]
          .filter(Boolean)
          .join('\n'),
    )
  }
  const leftOut = leftOutOf(found.leftOut)
  if (options.json) {
    for (const entry of leftOut) emit({ what: 'left_out', ...entry })
    for (const path of found.takenAway) emit({ what: 'taken_away', path })
    return
  }
  const waiting = isStaged ? ` \`nightdesk apply ${run}\` brings the staged ones over.` : ''
  say(
    [
      found.changes.length > 0
        ? `\n${plural(countChanges(changes), 'change')}.${waiting}`
        : 'Nothing differs from the start.',
      ...section(
        `Folded away, since git ignores them: ${plural(countChanges(found.changes.filter(({ fold }) => fold)), 'more change')}. \`nightdesk diff ${run} PATH\` or --all shows them:`,
        folds.map(({ path, why }) => `${path}: ${why}`),
      ),
      ...section(
        'Snapshots left these out, so changes inside them are not shown and cannot be undone:',
        leftOut
          .filter(({ path }) => !folds.some((fold) => `${path}/`.startsWith(fold.path)))
          .map(leftOutLine),
      ),
      ...section(
        `These were taken from protected paths. \`nightdesk kept ${run}\` gives them back:`,
        found.takenAway,
      ),
    ].join('\n'),
  )
}

function listKept(versions: KeptVersion[], options: OutputOptions): void {
  if (versions.length === 0 && !options.json) say('The run has replaced and removed nothing.')
  for (const [index, { entry: _entry, ...version }] of versions.entries()) {
    const { path, size, step, why } = version
    const line = `${index + 1}. ${path} (${formatBytes(size)}), ${KEPT_WORDS[why]} at step ${step}`
    print(options, { number: index + 1, ...version }, () => line)
  }
}

async function report(
  run: string,
  restoration: Restoration | Applying,
  purpose: 'undo' | 'redo' | 'apply',
  { json, dryRun = false }: RestoreOptions,
): Promise<void> {
  const { changes, conflicts } = restoration
  if ('unfinished' in restoration && restoration.unfinished)
    warn(`Warning: this work is not finished. ${restoration.unfinished}`)
  if (json) {
    for (const change of changes) emit({ ...changeJson(change), dry_run: dryRun })
    for (const conflict of conflicts) emit({ what: 'conflict', ...conflict, dry_run: dryRun })
  } else say(restorationText(restoration, purpose, dryRun))
  if (!json && !dryRun) say(`\n${standingText(await client.call('summary', { run }))}`)
  if (conflicts.length > 0) process.exitCode = EXIT.unsuccessful
}

export function addFileCommands(program: Command): void {
  program.commandsGroup('Files:')

  addCommand(
    program,
    'diff <run> [paths...]',
    'Show what a run changed',
    "Text is shown as a unified diff, and a workbook as its changed cells. What has been undone, and a person's own changes, are not listed. What commands made that git ignores is folded into a count, except with --json or when it is named.",
  )
    .option('--stat', 'list the names only')
    .option('--all', 'fold nothing away')
    .action(async (name: string, typed: string[], options: DiffOptions) => {
      const { run, folder } = await client.call('summary', { run: name })
      const paths = typed.map((path) => pathInFolder(path, folder))
      const fold = !options.json && !options.all
      showDiff(await client.call('diff', { run, paths, fold, namesOnly: options.stat }), options)
    })

  addCommand(
    program,
    'undo <run>',
    "Take back a run's changes",
    '`redo` brings them back. A file that has been edited, moved or deleted since is left alone, and the exit code is then 3.',
  )
    .option(
      '--to-step <n>',
      'put the folder back as it was after this step (default: 0, the start)',
      stepFrom(0),
    )
    .addOption(
      new Option('--step <n>', 'take back only what this step changed')
        .argParser(stepFrom(1))
        .conflicts('toStep'),
    )
    .option('--file <path>', "only this file, named from the run's folder as in `diff`")
    .option('--dry-run', 'list what would be done, and touch nothing')
    .action(async (name: string, options: UndoOptions) => {
      const { run, folder } = await client.call('summary', { run: name })
      const { toStep, step: onlyStep, dryRun } = options
      const file = options.file === undefined ? undefined : pathInFolder(options.file, folder)
      await report(
        run,
        await client.call('undo', { run, toStep, onlyStep, file, unseen: !dryRun }),
        'undo',
        options,
      )
    })

  addCommand(
    program,
    'redo <run>',
    'Bring back what was undone',
    "It takes back every undo since the run's last step or correction. Conflicts are left alone as by `undo`.",
  )
    .option('--dry-run', 'list what would be done, and touch nothing')
    .action(async (run: string, options: RestoreOptions) => {
      await report(
        run,
        await client.call('undo', { run, redo: true, unseen: !options.dryRun }),
        'redo',
        options,
      )
    })

  addCommand(
    program,
    'relocate <run> <folder>',
    "Say where a run's folder has moved to",
    'It moves nothing. Resume, undo, apply and review then work there. A folder that lacks most of its files is refused.',
  ).action(async (name: string, folder: string, options: OutputOptions) => {
    const moved = await client.call('relocate', { run: name, folder })
    print(
      options,
      moved,
      () => `Run ${moved.run} is now in ${moved.folder}. Check that its task file names that folder too.`,
    )
  })

  addCommand(
    program,
    'apply <run>',
    "Bring a staged run's changes over to its folder",
    'Your own edits to the copy go too. A file that has changed since staging is left alone, and the exit code is then 3. If it is interrupted, run it again.',
  )
    .option('--dry-run', 'list what would be done, and touch nothing')
    .action(async (name: string, options: RestoreOptions) => {
      await report(name, await client.call('apply', { run: name, unseen: !options.dryRun }), 'apply', options)
    })

  addCommand(
    program,
    'commit <run>',
    "Make a git branch of a run's changes",
    "One commit on top of HEAD, without ignored files or anyone else's edits. The work tree, the index and HEAD stay as they are, and no hook runs. If a file's changes cannot be separated, nothing is made and the exit code is 2.",
  )
    .requiredOption('--branch <name>', 'a new branch')
    .action(async (run: string, options: OutputOptions & { branch: string }) => {
      print(options, await client.call('commit', { run, branch: options.branch }), (made) =>
        [describeBranch(made), ...made.notes].join('\n'),
      )
    })

  addCommand(
    program,
    'kept <run>',
    'List or restore the versions of files that were taken away',
    'A restored version goes to its own path if that is free, or else beside it.',
  )
    .option('--restore <numbers...>', 'write these versions into the folder')
    .action(async (run: string, options: OutputOptions & { restore?: string[] }) => {
      const versions = await client.call('kept', { run })
      if (!options.restore) return listKept(versions, options)
      const chosen = options.restore.map((number) => {
        const version = versions[Number(number) - 1]
        if (!version)
          throw new Refusal(`There is no version ${number}. \`nightdesk kept ${run}\` lists them.`)
        return version
      })
      for (const { path, hash } of chosen) {
        const restored = await client.call('restoreKept', { run, path, hash })
        print(options, { what: 'restored', ...restored }, () => `Restored ${restored.path}.`)
      }
    })

  addCommand(
    program,
    'fork <run>',
    "Start a new run from one of a run's steps",
    'It gets the history and the files of that step, in a folder of its own, and no approvals. It runs in the foreground like `run`.',
  )
    .requiredOption('--at-step <n>', 'the last step that it keeps; 0 is the start', stepFrom(0))
    .requiredOption('--folder <dir>', 'a new or empty folder for its files')
    .option('--note <text>', 'something to tell the model before it goes on')
    .action(
      async (name: string, options: OutputOptions & { atStep: number; folder: string; note?: string }) => {
        const { atStep, folder, note } = options
        const fork = await client.call('fork', { run: name, atStep, folder, note })
        await watchInForeground(fork.run, options)
      },
    )
}
