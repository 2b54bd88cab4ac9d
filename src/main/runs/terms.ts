// What a run's log fixes about its task, at the start and at each reload.
import { type } from 'node:os'
import { type Task, isScripted } from '../../shared/task/task.ts'
import { loadSettings } from '../config/settings-file.ts'
import { withoutLiteralSecrets } from '../config/variables.ts'
import type { Redactor } from '../engine/ports.ts'
import { PROMPT_VERSION, serverNotesText, systemPromptFor } from '../engine/prompt.ts'
import { situationFor } from '../engine/situation.ts'
import { modelServedBy } from '../models/connect.ts'
import { providerNamed } from '../models/providers.ts'
import type { Store } from '../store/store.ts'
import { serverNotesFor } from './advice.ts'
import type { Job } from './job.ts'
import type { RunPorts } from './ports.ts'

/** The task as the log and the model get it. */
export async function redactTask(task: Task, redactor: Redactor): Promise<Task> {
  const instructions = task.instructions && (await redactor.redact(task.instructions))
  return { ...withoutLiteralSecrets(task), prompt: await redactor.redact(task.prompt), instructions }
}

export async function withServedModel({ home }: Store, job: Job): Promise<Job> {
  const { task } = job
  if (isScripted(task)) return job
  const model = await modelServedBy(providerNamed(task.provider, loadSettings(home)), task.model)
  return { ...job, task: { ...task, model } }
}

interface Beginning {
  now: number
  items?: number
  /** As `adviceText` gives it. */
  advice: string
}

export async function termsOf(job: Job, ports: RunPorts, { now, items, advice }: Beginning) {
  const { tools, redactor, model, secondTariff } = ports
  const { checkScripts = [], existingTests } = job
  const task = await redactTask(job.task, redactor)
  const folder = job.rulesFolder ?? task.folder
  const situation = await redactor.redact(
    situationFor(task, { now, folder, system: `${type()} ${process.arch}`, items, checkScripts, tools }),
  )
  return {
    task,
    secondTariff,
    system: systemPromptFor(task, situation, serverNotesText(await serverNotesFor(job, ports)), advice),
    promptVersion: PROMPT_VERSION,
    tools: [...tools.values()].map((tool) => tool.definition),
    traits: Object.fromEntries([...tools].flatMap(([name, { traits }]) => (traits ? [[name, traits]] : []))),
    checkScripts,
    existingTests,
    window: ports.driveGuest ? undefined : model.window,
  }
}
