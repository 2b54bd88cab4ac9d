// Where the model stands as a run begins: what it has, what it may do, and what ends the job.
import { someOf } from '../../shared/views/account.ts'
import { DATE_LEAD, SITUATION_TAG } from '../../shared/log/situation.ts'
import { STEPS_PER_ITEM, mostUnknown } from '../../shared/task/checks.ts'
import { type Limits, type Task, hasChecks, limitsOf } from '../../shared/task/task.ts'
import { clip, formatCount, formatDuration, formatUsd, localTime, plural } from '../../shared/text/format.ts'
import { namesTool, parseRule } from '../guards/rule.ts'
import {
  MAX_BOUNDARY_TRIES,
  MAX_FAILED_CLAIMS,
  MAX_FAILED_STEPS,
  MAX_RENAMES,
  MAX_REPEATS,
} from '../guards/stop-rules.ts'

/** Compaction never shortens the system prompt, so a long list is cut. */
const MAX_LISTED = 20

const FIELDS_JOB =
  'Read an item, then give its values to record_item, which does any renaming and writes any row. Nothing else is needed.'

export interface Surroundings {
  now: number
  /** As commands see it. */
  folder: string
  /** Such as `Linux x64`. */
  system: string
  items?: number
  /** Globs of the scripts that the checks run. */
  checkScripts: string[]
  tools: ReadonlyMap<string, unknown>
}

export const dayOf = (at: number): string => localTime(at).slice(0, 10)

export const dateText = (at: number): string =>
  `${DATE_LEAD}${new Date(at).toLocaleDateString('en', { weekday: 'long' })} ${dayOf(at)}.`

export function limitsText({ steps, usd, tokens, timeMs }: Limits): string {
  return `${plural(steps, 'step')} (a step is one reply, with any number of calls), ${formatUsd(usd)}, ${formatCount(tokens)} tokens and ${formatDuration(timeMs)}`
}

const listed = (lead: string, entries: string[]): string | false =>
  entries.length > 0 && `${lead}: ${someOf(entries, MAX_LISTED)}.`

const lineOf = (...sentences: (string | false | undefined)[]): string => sentences.filter(Boolean).join(' ')

export function situationFor(task: Task, around: Surroundings): string {
  const limits = limitsOf(task.limits, task.items?.separately ? around.items : 0)
  const lines = [
    dateText(around.now),
    lineOf(
      `The folder is ${around.folder}, on ${around.system}.`,
      task.staged && 'You work on a copy, which is applied later.',
    ),
    lineOf(
      `The job's limits: ${limitsText(limits)}.`,
      task.items?.separately && `One item gets ${STEPS_PER_ITEM} steps.`,
      task.items &&
        `At most ${plural(mostUnknown(task.items, around.items ?? 0), 'item')} in all may be unknown.`,
    ),
    listed(
      'Set-up has already run',
      task.commands.setup.map((command) => `\`${clip(command, 200)}\``),
    ),
    task.items?.fields && FIELDS_JOB,
    around.tools.has('ask_operator') && questionsIn(task),
    strikesIn(task),
    rulesIn(task, limits, around),
    protectionIn(task, around),
    listed('Commands and checks can reach only these hosts, over HTTP and HTTPS', task.commands.hosts),
  ]
  return `<${SITUATION_TAG}>\n${lines.filter(Boolean).join('\n')}\n</${SITUATION_TAG}>`
}

/** In one conversation nothing else is done while a question waits, so questions come last. */
function questionsIn({ items }: Task): string {
  return lineOf(
    'Where the files do not settle something that the operator could, call ask_operator instead of guessing, reporting it unknown or giving up. Do not ask what you can look up, or for leave to go on.',
    items?.separately
      ? 'The other items go on while you wait.'
      : 'All work stops until the answer comes, perhaps all night, so first finish everything that does not depend on it.',
  )
}

function strikesIn(task: Task): string {
  const strikes = [
    `${MAX_BOUNDARY_TRIES} steps with a refused call`,
    `the same step and result ${MAX_REPEATS} times`,
    `${MAX_FAILED_STEPS} failed steps in a row`,
    `renaming one file ${MAX_RENAMES} times`,
    ...(hasChecks(task) ? [`stopping ${MAX_FAILED_CLAIMS} times while a check fails`] : []),
  ]
  return `These halt the job: ${strikes.join('; ')}.`
}

function rulesIn(
  { permissions, polling }: Task,
  { approvalWaitMs }: Limits,
  { tools }: Surroundings,
): string {
  const isFor = (tool: string) => (text: string) => {
    const rule = parseRule(text)
    return rule !== undefined && namesTool(rule, tool)
  }
  // To quote such a rule would give away the names that it hides.
  const told = (rules: string[]): string[] => rules.filter((rule) => !isFor('list_files')(rule))
  const commands = permissions.allow.filter(isFor('run_command')).map(parseRule)
  const isShellNarrow = tools.has('run_command') && commands.every((rule) => rule?.pattern)
  const asksToDelete = tools.has('delete_file') && !permissions.allow.some(isFor('delete_file'))
  const asking = [
    ...told(permissions.ask),
    ...(asksToDelete ? ['delete_file'] : []),
    ...(isShellNarrow ? ['any other command'] : []),
  ]
  const wait = approvalWaitMs === null ? 'perhaps all night' : `for up to ${formatDuration(approvalWaitMs)}`
  return lineOf(
    listed('Allowed', permissions.allow),
    isShellNarrow &&
      commands.length > 0 &&
      'An allowed command may have `cd DIR &&`, `2>&1` and `| tail`, `| head` or `| grep`, but no prefix such as `CI=1`, `timeout` or `npx`, no `> file` and no `$(…)`.',
    listed(`These wait for the operator's approval, ${wait}`, asking),
    listed('Refused', told(permissions.deny)),
    listed('May be repeated', polling),
  )
}

function protectionIn(task: Task, { checkScripts }: Surroundings): string {
  const commands = task.done_when.filter(({ command }) => command)
  const mayAdd = commands.some((check) => check.add_tests)
  const guarded = [
    mayAdd ? 'the tests that exist (you may add new test files)' : 'tests (nor can any be added)',
    'runner settings such as package.json or conftest.py',
    'installed dependencies',
    ...checkScripts,
  ]
  const exceptions = task.unprotect.length > 0 ? `, except ${someOf(task.unprotect, MAX_LISTED)},` : ''
  return lineOf(
    listed('Protected from any change', ['.git', ...task.protect]),
    commands.length > 0 && listed(`The check's files${exceptions} are protected too`, guarded),
    commands.length > 0 && 'Changing fixtures or expected output is reported.',
    listed('May only be appended to', task.append_only),
  )
}
