import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { rename } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { Refusal } from '../../shared/text/errors.ts'
import type { RunEvent } from '../../shared/log/events.ts'
import type { Entry } from '../../shared/log/files.ts'
import { replay } from '../../shared/log/reducer.ts'
import { isSetupDue } from '../../shared/log/setup.ts'
import { workFolderOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { afterMoves } from '../../shared/task/changes.ts'
import type { Task } from '../../shared/task/task.ts'
import { StoredJournal } from '../store/journal.ts'
import type { Store } from '../store/store.ts'
import { spellingsOf } from '../workspace/resolve-glob.ts'
import { copyTree } from '../snapshots/copy.ts'
import { treeOf } from '../snapshots/manifest.ts'
import { ARRIVALS, onDisk } from '../snapshots/names.ts'
import { Restorer, sweepArrivals } from '../snapshots/restorer.ts'
import type { Tree } from '../snapshots/scanner.ts'
import { digest } from '../workspace/digest.ts'
import { orMissing } from '../workspace/files.ts'
import type { Host, LiveRun } from './host.ts'
import { launch, newRunId } from './launch.ts'
import { recordedJob, refuseWithoutProgram } from './recorded-job.ts'
import { requireStep, settledState } from './reopen.ts'
import { blankScanner } from './scanners.ts'
import { requireInstalled } from './setup.ts'

interface ForkRequest {
  atStep: number
  folder: string
  note?: string
}

/** A fork works directly in its own folder. */
const NOT_INHERITED = new Set<RunEvent['type']>([
  'run.started',
  'folder.moved',
  'branch.made',
  'staging.started',
  'staging.applied',
  'restore.started',
])

/** Returns its real path. */
export function makeEmptyFolder(folder: string, notInside: string): string {
  const target = resolve(folder)
  if (existsSync(target) && (!statSync(target).isDirectory() || readdirSync(target).length > 0)) {
    throw new Refusal(`${target} is not an empty folder. Name a new one.`)
  }
  if (spellingsOf(notInside, target).length > 0)
    throw new Refusal(`${target} is inside the run's own folder. Name one outside it.`)
  mkdirSync(target, { recursive: true })
  return realpathSync.native(target)
}

/** Fills a folder from snapshots, or finishes doing so. What they leave out is copied from `original` as it is now. */
export async function materialise(
  store: Store,
  run: string,
  tree: Tree,
  folder: string,
  original: string,
): Promise<void> {
  const scanner = blankScanner(store, run, folder)
  const restorer = new Restorer(scanner, store.blobs)
  const entries = [...tree].map(([path, { entry }]) => ({ path, before: null, after: entry }))
  const { unkept = [], kept = [] } = Object.groupBy(entries, ({ after }) =>
    after.kind === 'unkept' ? 'unkept' : 'kept',
  )
  await sweepArrivals(folder, entries)
  for (const { path, after } of unkept) {
    if ((after.kind === 'unkept' && after.why === 'unreadable') || existsSync(join(folder, path))) continue
    const arrival = join(folder, ARRIVALS)
    mkdirSync(join(arrival, path, '..'), { recursive: true })
    await copyTree(original, arrival, path, (inner) => inner !== path && tree.has(inner))
    mkdirSync(join(folder, path, '..'), { recursive: true })
    await orMissing(rename(onDisk(arrival, path), onDisk(folder, path)))
  }
  await sweepArrivals(folder, [])
  // A folder that was made above, or by a try that was killed, has yet to get its mode.
  await scanner.scan(kept.flatMap(({ path, after }) => (after.kind === 'folder' ? path : [])))
  const folderAt = (path: string): Entry | null => {
    const entry = scanner.entryAt(path)
    return entry?.kind === 'folder' ? entry : null
  }
  const plan = await restorer.plan(
    kept.map(({ path, after }) => ({ path, before: after, after: folderAt(path) })),
  )
  const [conflict] = [...plan.conflicts, ...(await restorer.carryOut(plan.changes)).conflicts]
  if (conflict)
    throw new Refusal(`${conflict.path} could not be written in ${folder}, because ${conflict.why}.`)
}

/** With its paths as they are now, however often the parent's folder has moved since. */
function located<Terms extends { task: Task; taskFile?: string }>({ moves }: RunState, terms: Terms): Terms {
  const { task, taskFile } = terms
  return { ...terms, ...moves.reduce(afterMoves<Pick<Terms, 'task' | 'taskFile'>>, { task, taskFile }) }
}

function* inherited(events: Iterable<RunEvent>, lastSeq: number, latest: RunState): Generator<RunEvent> {
  for (const event of events) {
    if (event.seq > lastSeq) return
    if (event.type === 'task.reloaded') yield located(latest, event)
    else if (!NOT_INHERITED.has(event.type)) yield event
  }
}

/** A new run from the history and files as they were after a step. Its meters start afresh. */
export async function forkRun(
  host: Host,
  parent: string,
  { atStep, folder: asked, note }: ForkRequest,
): Promise<LiveRun> {
  const { store } = host
  const latest = await settledState(host, parent)
  requireStep(latest, atStep)
  const lastSeq = latest.steps[atStep - 1]?.lastSeq ?? 1
  const then = replay(store.log.events(parent), lastSeq)
  if (
    [...then.loops.values()].some(({ calls }) =>
      calls.some(({ step, started, outcome }) => step === atStep && started && !outcome),
    )
  ) {
    throw new Refusal(`Step ${atStep} is still running. Fork from the step before it.`)
  }
  refuseWithoutProgram(then, 'fork')
  // The task is the one that held at that step.
  const terms = located(latest, then.start)
  const setsUp = isSetupDue(then, terms.task)
  if (!setsUp) requireInstalled(latest)
  const origin = { from: parent, atStep, folder: latest.fork?.folder ?? latest.start.task.folder }
  // Stands for as long as the folder is being filled, so that a fork that was killed can be tried again.
  const mark = join(store.home, 'leases', `${digest(parent, String(atStep), resolve(asked))}.fork`)
  const isRetry = existsSync(mark) && existsSync(asked)
  const folder = isRetry ? realpathSync.native(asked) : makeEmptyFolder(asked, terms.task.folder)
  const own = { folder, staged: false }
  const job = recordedJob({ ...latest, fork: origin, start: { ...terms, task: { ...terms.task, ...own } } })
  const run = newRunId()

  return launch(host, run, { ...job, setsUp }, async (launching) => {
    writeFileSync(mark, '')
    store.blobs.shareUses(parent, run)
    await materialise(store, run, treeOf(store.blobs, then), folder, workFolderOf(latest))
    const { redactor } = await launching.openPorts(folder)
    const text = note?.trim() && (await redactor.redact(note))
    const first = located(latest, replay(store.log.events(parent), 1).start)
    const { v: _v, seq: _seq, hash: _hash, at: _at, workedMs: _worked, ...start } = first

    const started = store.db.transaction(() => {
      const journal = StoredJournal.start(
        store,
        { ...start, run, trialOf: undefined, task: { ...start.task, ...own } },
        launching.startClock(0),
      )
      journal.copy(inherited(store.log.events(parent), lastSeq, latest))
      journal.record({ type: 'run.forked', ...origin })
      if (text) journal.record({ type: 'note.added', text })
      return journal
    })
    rmSync(mark)
    return started
  })
}
