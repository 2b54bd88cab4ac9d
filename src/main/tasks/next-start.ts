// What will happen at a task's next start. The scheduler acts on this, and every screen shows it.
import { type Task, isScripted } from '../../shared/task/task.ts'
import { orProblem } from '../../shared/text/errors.ts'
import { formatUsd } from '../../shared/text/format.ts'
import { MINUTE } from '../../shared/text/units.ts'
import type { NextStart } from '../../shared/views/saved-tasks.ts'
import { loadSettings } from '../config/settings-file.ts'
import { SMALLEST_USEFUL_REPLY, costOf } from '../guards/budget.ts'
import { tariffFor } from '../models/prices.ts'
import { isAnyKeeperUp } from '../store/keepers.ts'
import type { Records } from '../store/reader.ts'
import type { Hold } from '../store/saved-tasks.ts'
import type { Store } from '../store/store.ts'
import { permissionsFor } from './boundary.ts'
import { lastRunOf } from './holds.ts'
import { type Saved, sharesName } from './saved.ts'
import { nextStart } from './schedule.ts'

/** A run that began with less of the ceiling than this would end on it almost at once. */
const USEFUL_SHARE = 0.1
const FIRST_REQUEST = { input: 0, cacheRead: 0, cacheWrite: 20_000, output: SMALLEST_USEFUL_REPLY }

const refused = (why: string): NextStart => ({ kind: 'refused', at: null, why })

function whyHeld({ runs }: Store, { kind, run }: Hold): string {
  const cause =
    kind === 'held'
      ? `Run ${run} was halted, and nobody has cleared it.`
      : `Run ${run} tried the first items, and nobody has decided about the rest.`
  const cure = runs.has(run) ? 'Resume that run, run' : 'That run has been deleted. Run'
  return `${cause} ${cure} the task by hand, or ${kind === 'held' ? 'clear the hold' : 'let the schedule do the rest'}.`
}

/** Throws what would refuse the run. Null if the daily ceiling has room at `at`. */
function waitForRoom({ home, spend }: Store, task: Task, file: string, at: number) {
  const settings = loadSettings(home)
  const tariff = tariffFor(task, settings)
  permissionsFor(task, file, home)
  const cap = settings.daily_usd
  const firstUsd = costOf(FIRST_REQUEST, tariff, true).usd
  if (cap === undefined || isScripted(task) || firstUsd === 0) return null
  const needed = Math.min(cap, task.limits.usd, Math.max(cap * USEFUL_SHARE, firstUsd))
  const until = spend.fallsTo(cap - needed, at)
  return until > at ? { cap, until: Math.ceil(until / MINUTE) * MINUTE } : null
}

/** Of the start that is due at `due`, if it is tried at `at`. */
export function outlookOf(records: Records, saved: Saved, all: Saved[], due: number, at = due): NextStart {
  const { store } = records
  const { path, name, task, problem = '' } = saved
  if (!task) return refused(problem)
  const owner = all.find((other) => other.path === path || (other.task?.schedule && sharesName(other, saved)))
  if (owner && owner.path !== path)
    return refused(
      `${owner.path} already has the schedule for the name "${name}". Give each task its own name.`,
    )
  const { hold } = lastRunOf(records, path)
  if (hold) return { kind: hold.kind, at: null, why: whyHeld(store, hold) }

  const wait = orProblem(() => waitForRoom(store, task, path, at))
  if (wait.problem !== null) return refused(wait.problem)
  if (!wait.value) return { kind: 'runs', at, why: null }
  const { cap, until } = wait.value
  const usedUp = `The daily ceiling of ${formatUsd(cap)} is used up`
  return until < (nextStart(task.schedule ?? '', due) ?? Infinity)
    ? { kind: 'postponed', at: until, why: `${usedUp}.` }
    : refused(`${usedUp} until the following start or later. Raise it under Settings, or wait.`)
}

/** Null without a schedule. */
export function nextStartOf(records: Records, saved: Saved, all: Saved[]): NextStart | null {
  const { store, clock } = records
  const now = clock.now()
  const { schedule, postponed, lack } = store.tasks.timetableOf(saved.path)
  const due = postponed?.due ?? (schedule && nextStart(schedule, now))
  if (!due) return null
  const outlook = outlookOf(records, saved, all, due, Math.max(due, now))
  if (outlook.at === null) return outlook
  if (isAnyKeeperUp(store.home)) return lack ? refused(lack) : outlook
  const why = 'Nothing is up to keep its schedule. Run `nightdesk service install`, or keep the console open.'
  return { kind: 'unkept', at: null, why }
}
