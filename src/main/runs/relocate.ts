// Points a run at the place to which its folder has moved.
import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs'
import { relative, resolve } from 'node:path'
import type { RunState } from '../../shared/log/state.ts'
import { replay } from '../../shared/log/reducer.ts'
import type { Move } from '../../shared/task/changes.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { ifPossible } from '../workspace/real-paths.ts'
import { firstTree, treeOf } from '../snapshots/manifest.ts'
import { onDisk } from '../snapshots/names.ts'
import type { Tree } from '../snapshots/scanner.ts'
import { StoredJournal } from '../store/journal.ts'
import { governingFiles, permissionsFor } from '../tasks/boundary.ts'
import { catchUp } from '../tasks/handled.ts'
import { holds } from '../workspace/files.ts'
import { folderMoves } from './folder-moves.ts'
import type { Host } from './host.ts'

const MAX_SAMPLED = 1000

const filesIn = (tree: Tree) =>
  [...tree].flatMap(([path, { entry }]) => (entry.kind === 'file' ? { path, size: entry.size } : []))

/** Files come and go, so half of them will do. Names alone will not: every scanner numbers from 1. */
function holdsMost(folder: string, files: ReturnType<typeof filesIn>): boolean {
  const sample = files.filter((_file, index) => index % Math.ceil(files.length / MAX_SAMPLED) === 0)
  const found = sample.flatMap(({ path, size }) => {
    const stats = ifPossible(() => lstatSync(onDisk(folder, path)))
    return stats?.isFile() ? [stats.size === size] : []
  })
  return found.length >= sample.length / 2 && found.filter(Boolean).length >= found.length / 2
}

/** The folder, and those of the task's files beside it that have kept their place relative to it. */
function movesTo(folder: string, { start: { task, taskFile } }: RunState): Move[] {
  const beside = [...governingFiles(task, taskFile), ...task.commands.read]
    .filter((path) => !holds(task.folder, path) && !existsSync(path))
    .map((from) => ({ from, to: resolve(folder, relative(task.folder, from)) }))
    .filter(({ to }) => existsSync(to))
  return [...folderMoves(task, folder), ...beside]
}

export async function relocateRun(host: Host, run: string, asked: string): Promise<string> {
  const { store, clock } = host
  if (!ifPossible(() => statSync(asked))?.isDirectory()) throw new Refusal(`${asked} is not a folder.`)
  const folder = realpathSync.native(asked)
  const { ending, start } = host.reader.state(run)
  if (!ending) throw new Refusal(`Run ${run} is still going. Stop it first.`)
  if (start.trialOf) throw new Refusal('This run was a trial, on a copy that is gone.')
  // It refuses a folder that no run may work on.
  permissionsFor({ ...start.task, folder }, start.taskFile, store.home)
  await catchUp(host, store.handled.behind())

  const lease = await store.leases.claimAfterReaders(run, folder)
  try {
    const state = replay(store.log.events(run))
    const old = state.start.task.folder
    // A staged or an undone run has left the folder as it found it.
    const trees = [treeOf(store.blobs, state), firstTree(store.blobs, state)].map(filesIn)
    const isOwn = (place: string): boolean =>
      trees.some((files) => files.length > 0 && holdsMost(place, files))
    if (folder === old || isOwn(old)) throw new Refusal(`The run's folder is still at ${old}.`)
    // With no file to know it by, any folder may be the one.
    const [last = [], first = []] = trees
    if (!isOwn(folder) && (state.staging ? first : last).length > 0)
      throw new Refusal(
        `${folder} is not this run's folder: most of the files that it had in ${old} are missing there, or differ.`,
      )
    const journal = StoredJournal.atRest(store, state, clock)
    const moves = movesTo(folder, state)
    store.db.syncedTransaction(() => {
      journal.record({ type: 'folder.moved', folder, moves })
      // Another folder may have taken the old place, with runs of its own.
      store.handled.move(old, folder, existsSync(old) ? run : null)
    })
    journal.keepCard()
    store.leases.forget(run)
    return folder
  } finally {
    lease.release()
  }
}
