// What the reference says of each key and ending. A task's keys are in ../task-schema/descriptions.ts.
import type { Reason } from '../../src/shared/log/endings.ts'
import { MAX_CASES, MAX_CONTENDERS, MAX_TRIALS, MAX_TRIALS_IN_ALL } from '../../src/shared/task/evals.ts'

/** Keys that a task has too. The task's table describes them. */
const asInTask = (parent: string, ...keys: string[]) =>
  Object.fromEntries(keys.map((key) => [`${parent}.${key}`, null]))

export const SETTINGS_KEYS: Record<string, string | null> = {
  endpoint: 'The address of the provider anthropic, unless ANTHROPIC_BASE_URL is set.',
  providers: 'Providers by name. For a built-in one, give only what differs.',
  'providers.api': 'The protocol.',
  'providers.url': "The address, with or without /v1. It wins over the provider's variable.",
  'providers.key': 'The API key, usually as ${VARIABLE}.',
  'providers.window': "The models' window, in tokens.",
  new_tasks: 'The `provider` and `model` that New run starts with and `doctor` tries.',
  ...asInTask('new_tasks', 'provider', 'model'),
  daily_usd: 'The most that all runs together may spend in 24 hours.',
  notify: 'As in a task, for every run.',
  ...asInTask('notify', 'webhook', 'replies', 'after_steps', 'heartbeat'),
  prices: "A `price`, as in a task, for each model's id.",
  ...asInTask('prices', 'input', 'output', 'cache_write', 'cache_read'),
}

export const SUITE_KEYS: Record<string, string | null> = {
  version: 'The format of this file.',
  name: "The file's name by default.",
  trials: `For each case: at most ${MAX_TRIALS}, and ${MAX_TRIALS_IN_ALL} over all cases.`,
  usd: "The cap for the whole suite. Each task's limits also hold.",
  min_pass_rate: 'What each case must reach.',
  parallel: 'Trials at once, at most 32.',
  compare: `Runs every case once with each entry, at most ${MAX_CONTENDERS}. An entry's \`agent\`, \`provider\`, \`model\`, \`effort\` and \`price\` take the place of the task's.`,
  'compare.name': 'What the results call it; its other keys by default.',
  ...asInTask(
    'compare',
    'agent',
    'agent.command',
    'provider',
    'model',
    'effort',
    'price',
    'price.input',
    'price.output',
    'price.cache_read',
    'price.cache_write',
  ),
  cases: `At most ${MAX_CASES}.`,
  'cases.task': 'A task file, relative to the suite.',
  'cases.name': 'What the results call it.',
  'cases.expect': 'The ending that a trial must have; any success by default.',
  'cases.likely_usd':
    'What a trial should cost, for the estimate, until an eval of the suite has measured it.',
  'cases.graders': 'Each is a check as in done_when, or one of the next two.',
  ...asInTask('cases.graders', 'command', 'files', 'count', 'schema', 'unchanged'),
  'cases.graders.never_called': 'A tool that the model must not even try.',
  'cases.graders.max_steps': 'The most steps that a trial may take.',
  'cases.faults':
    'Each makes a `tool` return `result` or fail with `error` instead of running, for its first `times` calls or for all.',
  ...asInTask('cases.faults', 'tool', 'result', 'error', 'times'),
}

export const ENDINGS: Record<Reason, string> = {
  verified:
    "The task's checks passed. This is a success, unless staged changes could not all be applied. After an undo it is shown as Undone or Partly undone, and after a change by hand as Changed since.",
  answered:
    'The model says it is done, and the task has no check. This is a success unless a call was denied or refused.',
  blocked: 'The model called `report_blocked`.',
  check_failed: 'A check failed on three claims to be done, or after the last separate item.',
  step_limit: 'The steps ran out.',
  token_limit: 'The next reply would not fit.',
  spend_limit: 'The next reply would pass `limits.usd` or `daily_usd`.',
  time_limit: 'The working time ran out.',
  repeating: 'The same step came up three times with nothing new in between.',
  no_progress:
    'One file was renamed four times, every call failed and no file changed for eight steps, or three replies in a row were empty.',
  policy_violation: 'A third step tried to cross the boundary. The ending names the key that would allow it.',
  refused: 'The model refused.',
  stopped: 'A person stopped it.',
  interrupted: 'Its process died.',
  error:
    'The API failed for good or for all of `limits.outage`, the disk was full, or the database stayed locked for 5 seconds.',
}
