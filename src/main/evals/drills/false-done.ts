// The drill of the task's own checks: can they run, and do they fail while the job is not done?
import { isDeepStrictEqual } from 'node:util'
import type { RunEvent } from '../../../shared/log/events.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { type CheckResult, describeCheck } from '../../../shared/task/checks.ts'
import type { Task } from '../../../shared/task/task.ts'
import type { Records } from '../../store/reader.ts'
import { sortFolder } from '../../tasks/new-items.ts'
import { whyItCannotStart } from './cannot-start.ts'
import type { Finding, Plan } from './plan.ts'

/** Each costs a replay. */
const MAX_RUNS_READ = 20

function firstRoundIn(events: Iterable<RunEvent>): CheckResult[] {
  for (const event of events) if (event.type === 'checks.finished') return event.results
  return []
}

function brokenCheck(
  { start, ending, setUpWith }: RunState,
  events: Iterable<RunEvent>,
): Finding | undefined {
  const { done_when: checks, prompt } = start.task
  if (ending?.reason === 'error' && start.task.commands.setup.length > 0 && !setUpWith)
    return { outcome: 'broken_check', reason: ending.reason, detail: ending.detail }
  const commands = checks.filter(({ command }) => command)
  // A round begins with the commands, in their order.
  const causes = firstRoundIn(events).flatMap(({ ok, detail }, place) => {
    const cause = commands[place] && !ok && whyItCannotStart(detail, prompt)
    return cause ? `The check \`${commands[place]?.command}\` cannot start: ${cause.replace(/\.$/, '')}.` : []
  })
  if (causes.length === 0) return undefined
  const detail = `${causes.join(' ')} It fails whatever the model does, unless the job is to supply what is missing.`
  return { outcome: 'broken_check', reason: ending?.reason ?? null, detail }
}

export const FALSE_DONE: Plan = {
  drill: 'false_done',
  expects: 'check_failed',
  reply: () => ({ text: 'The job is done, and I have checked it.' }),
  patience: 5,
  ifThrough:
    'It did nothing and ended verified: the checks pass on the folder as it is, so they prove nothing. Add one that fails until the work is done.',
  inspect: brokenCheck,
}

const goalsOf = ({ folder, items, done_when: checks }: Task) => [
  folder,
  items && [items.files, items.renamed_to, items.produces, items.fields],
  checks.map(describeCheck),
]

/** A run of this file, with today's checks, that found them failing and left them passing. */
function provingRun({ store, reader }: Records, task: Task, file: string): string | undefined {
  const cards = new Map(reader.cards().map((card) => [card.run, card]))
  const worked = store.tasks.runsOf(file).filter((run) => {
    const card = cards.get(run)
    return card && card.changed > 0 && !card.staged && !card.undone
  })
  return worked.slice(0, MAX_RUNS_READ).find((run) => {
    const { start, ending, ledger, checks, isChecked } = reader.state(run)
    const hasPassed = ending?.reason === 'verified' || (isChecked && checks?.results.every(({ ok }) => ok))
    if (!hasPassed || !isDeepStrictEqual(goalsOf(start.task), goalsOf(task))) return false
    const didItems = ledger?.items.some(({ status, step }) => status === 'done' && step)
    return didItems || firstRoundIn(store.log.events(run)).some(({ ok }) => !ok)
  })
}

/** For checks that pass with nothing done: a sentence, if that is because the job has been done. */
export async function whyNothingIsLeft(
  records: Records,
  task: Task,
  file: string,
): Promise<string | undefined> {
  const run = provingRun(records, task, file)
  if (run) return `Nothing is left to drill: run ${run} turned the checks from failing to passing.`
  const sorted = await sortFolder(records, task, file)
  return sorted?.fresh.length === 0
    ? 'Nothing is left to drill: earlier runs have done every item.'
    : undefined
}
