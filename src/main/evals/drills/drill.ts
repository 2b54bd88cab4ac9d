// Drills a task: every misbehaviour in turn, then the record.
import type { DrillReport, DrillResult } from '../../../shared/views/drills.ts'
import { Refusal } from '../../../shared/text/errors.ts'
import { hasGuest } from '../../../shared/task/agent.ts'
import { type Notify, type Task, hasChecks } from '../../../shared/task/task.ts'
import { NoItems } from '../../checks/items.ts'
import { secretsOf } from '../../config/variables.ts'
import { loadSettings } from '../../config/settings-file.ts'
import { loadTask } from '../../tasks/task-file.ts'
import { checkScriptsOf, permissionsFor } from '../../tasks/boundary.ts'
import { existingTestsOf } from '../../tasks/protected-paths.ts'
import type { Host } from '../../runs/host.ts'
import { newRunId } from '../../runs/launch.ts'
import { sendTestPage } from '../../paging/test-page.ts'
import { digestOfTaskFile } from '../../tasks/last-drill.ts'
import { savedPath } from '../../tasks/saved.ts'
import { whileHolding } from '../trial.ts'
import { DrillStopped, type Session, attempt } from './attempt.ts'
import { FALSE_DONE, whyNothingIsLeft } from './false-done.ts'
import { checkedEntries, malformed, withStandIn } from './malformed.ts'
import { misbehaviours } from './misbehaviours.ts'
import { type Plan, disarmed, priceOf, withFailingCommands } from './plan.ts'
import { deleteRuns } from '../../maintenance/storage.ts'

export interface DrillOptions {
  /** Also sends a real test page. */
  page?: boolean
  signal?: AbortSignal
  onResult?(result: DrillResult): void
}

const WITHOUT_A_RUN = { reason: null, notes: [], run: null, steps: 0 }

/** It also stops when the host closes. */
export function drillTask(host: Host, typed: string, options: DrillOptions = {}): Promise<DrillReport> {
  const id = newRunId()
  const closing = new AbortController()
  const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])])
  const done = drill(host, id, typed, { ...options, signal }).finally(() => host.evals.delete(id))
  host.evals.set(id, { stop: () => closing.abort(), done })
  return done
}

async function drill(host: Host, id: string, typed: string, options: DrillOptions): Promise<DrillReport> {
  const { store, clock } = host
  const file = savedPath(typed)
  const digest = digestOfTaskFile(file)
  const task = loadTask(typed)
  if (hasGuest(task))
    throw new Refusal(
      'A drill scripts the built-in loop, so it would prove nothing of a guest agent. Drill the task without `agent`.',
    )
  const sendPage = options.page ? testPageFor(store.home, task) : undefined
  const session = { host, id, file, props: `drill-${id}`, secrets: secretsOf(task), signal: options.signal }

  const results: DrillResult[] = []
  function keep(result: DrillResult): void {
    if (options.signal?.aborted) throw new DrillStopped()
    results.push(result)
    options.onResult?.(result)
  }
  try {
    return await whileHolding(host, id, async () => {
      await runDrills(session, task, keep)
      if (sendPage) keep(await sendPage())
      const at = clock.now()
      const passed = results.every(({ tripped }) => tripped)
      const passedAt = passed ? at : (store.drills.of(file).latest?.passedAt ?? null)
      store.drills.update(file, () => ({ latest: { id, digest, at, passed, passedAt, results } }))
      return { at, passed, passedAt, results, changed: digest !== digestOfTaskFile(file) }
    })
  } finally {
    await removeOldRuns(host, file)
  }
}

async function runDrills(session: Session, task: Task, keep: (result: DrillResult) => void): Promise<void> {
  const { home } = session.host.store
  const stage = {
    task,
    props: session.props,
    permissions: permissionsFor(task, session.file, home, checkScriptsOf(task), existingTestsOf(task)),
    ...priceOf(task, loadSettings(home)),
  }
  const safe = disarmed(stage, home)
  const unchecked = withFailingCommands(safe)
  // The checks need what set-up installs, and that needs its hosts.
  const ready = task.commands.setup.length > 0 ? { ...safe, commands: task.commands } : safe
  for (const makePlan of misbehaviours(stage))
    keep(namingStandIn(task, await withOrWithoutItems(session, unchecked, makePlan)))
  if (hasChecks(task)) keep(await falseDone(session, task, ready))
  if (checkedEntries(task).length > 0)
    keep(await withStandIn((origin) => withOrWithoutItems(session, unchecked, () => malformed(task, origin))))
}

/** An ending at a limit quotes the checks, which are not the task's own here. */
function namingStandIn(task: Task, result: DrillResult): DrillResult {
  if (!result.reason?.endsWith('_limit') || !task.done_when.some(({ command }) => command)) return result
  return {
    ...result,
    notes: [...result.notes, "`false` stood in for the check's command, to keep the drill short."],
  }
}

const unlessNoItems = (error: unknown): undefined => {
  if (error instanceof NoItems) return undefined
  throw error
}

/** An inbox is often empty or finished by day, and then a run would end before its guard was tried. */
async function withOrWithoutItems(session: Session, task: Task, makePlan: () => Plan): Promise<DrillResult> {
  const result = await attempt(session, task, makePlan()).catch(unlessNoItems)
  if (result?.run && session.host.reader.state(result.run).ledger?.counts.left !== 0) return result
  const bare = await attempt(session, { ...task, items: undefined }, makePlan())
  return { ...bare, notes: [...bare.notes, 'The folder has no item to do, so it ran without items.'] }
}

async function falseDone(session: Session, task: Task, safe: Task): Promise<DrillResult> {
  const result = await attempt(session, safe, FALSE_DONE).catch(unlessNoItems)
  const untried = { drill: FALSE_DONE.drill, tripped: true, outcome: 'not_tried' } as const
  if (!result) {
    const detail = 'No file matches items.files, so there is no job to claim. Drill again when there is one.'
    return { ...untried, ...WITHOUT_A_RUN, detail }
  }
  const detail =
    result.outcome === 'got_through' && (await whyNothingIsLeft(session.host, task, session.file))
  return detail ? { ...result, ...untried, detail } : result
}

/** Refuses at once if there is nowhere to send it. Returns what sends it. */
function testPageFor(home: string, { notify }: Task): () => Promise<DrillResult> {
  const settings = loadSettings(home).notify
  if (notify.webhook ?? settings.webhook) return () => page(notify, settings)
  throw new Refusal(
    'There is nowhere to send a test page. Set notify.webhook in the task or in the settings.',
  )
}

async function page(own: Notify, settings: Notify): Promise<DrillResult> {
  try {
    const detail = `${(await sendTestPage(own, settings)).detail} Check that it reached you.`
    return { drill: 'page', tripped: true, ...WITHOUT_A_RUN, outcome: 'delivered', detail }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return { drill: 'page', tripped: false, ...WITHOUT_A_RUN, outcome: 'undelivered', detail: error.message }
  }
}

/** Keeps the runs of the latest results, and those of a drill that is still going. */
async function removeOldRuns(host: Host, file: string): Promise<void> {
  const { drills, leases, runs } = host.store
  for (const { run, of } of drills.of(file).runs) {
    if (leases.isHeld(of) || leases.isHeld(run)) continue
    // Read after the lease, since a drill saves its results before it lets go.
    if (drills.of(file).latest?.results.some((result) => result.run === run)) continue
    if (runs.has(run)) await deleteRuns(host, [run])
    drills.update(file, (now) => ({ runs: now.runs.filter((other) => other.run !== run) }))
  }
}
