// A suite's `compare`: the same tasks, on other agents and models.
import { AGENT_TITLES } from '../../shared/task/agent.ts'
import type { Contender } from '../../shared/task/evals.ts'
import { DEFAULT_MODEL, type Task } from '../../shared/task/task.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import type { Job } from '../runs/job.ts'
import { checkDraft, readTaskDraft } from '../tasks/task-file.ts'

const MAX_COMMAND_CHARACTERS = 30

export function nameOf({ name, agent, provider, model, effort }: Contender): string {
  const title =
    typeof agent === 'object' ? clip(agent.command, MAX_COMMAND_CHARACTERS) : agent && AGENT_TITLES[agent]
  return name ?? ([title, provider, model, effort].filter(Boolean).join(', ') || 'As written')
}

/** A model belongs to its provider and a price to its model, so neither is carried over to another. */
function keysOf(task: Task, { name: _name, ...keys }: Contender) {
  const { provider = task.provider, model = provider === task.provider ? task.model : DEFAULT_MODEL } = keys
  const isSame = provider === task.provider && model === task.model
  return { model, ...(!isSame && { price: undefined }), ...keys }
}

/** The job as if its task file had the contender's keys. */
export function jobFor(job: Job, contender: Contender): Job {
  const { task, taskFile } = job
  const checked = checkDraft({ ...readTaskDraft(taskFile), ...keysOf(task, contender) }, taskFile)
  if ('task' in checked) return { ...job, task: checked.task }
  const problems = checked.problems.map(({ key, message }) => `${key} ${message}.`)
  throw new Refusal(`${taskFile} cannot be run with “${nameOf(contender)}”: ${problems.join(' ')}`)
}
