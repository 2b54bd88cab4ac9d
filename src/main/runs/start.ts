import { randomBytes } from 'node:crypto'
import { resolve } from 'node:path'
import type { Task } from '../../shared/task.ts'
import { loadSettings } from '../config/settings-file.ts'
import { loadTask } from '../config/task-file.ts'
import { withoutLiteralSecrets } from '../config/variables.ts'
import type { Redactor } from '../engine/ports.ts'
import { PROMPT_VERSION, systemPromptFor } from '../engine/prompt.ts'
import { WorkTimer } from '../engine/work-timer.ts'
import { tariffFor } from '../models/prices.ts'
import { StoredJournal } from '../store/journal.ts'
import { type Equipment, type Job, equip } from './equip.ts'
import type { Host, LiveRun } from './host.ts'
import { supervise } from './supervise.ts'

export const jobFrom = (taskFile: string): Job => ({ task: loadTask(taskFile), taskFile: resolve(taskFile) })

/** The task as the log and the model get it. */
async function redactTask(task: Task, redactor: Redactor): Promise<Task> {
  const instructions = task.instructions && (await redactor.redact(task.instructions))
  return { ...withoutLiteralSecrets(task), prompt: await redactor.redact(task.prompt), instructions }
}

/** Throws a Refusal, with nothing recorded or spent, if the job cannot start. */
export async function startRun(host: Host, job: Job): Promise<LiveRun> {
  const { store, clock } = host
  const settings = loadSettings(store.home)
  const tariff = tariffFor(job.task, settings)
  const run = randomBytes(6).toString('hex')
  const lease = store.leases.claim(run, job.task.folder)
  let equipment: Equipment | undefined
  try {
    store.lastWords.reserveSpace()
    equipment = await equip(host, job, settings)
    const task = await redactTask(job.task, equipment.redactor)
    const timer = new WorkTimer(() => clock.awakeMs())
    const journal = StoredJournal.start(
      store,
      {
        type: 'run.started',
        run,
        task,
        taskFile: job.taskFile,
        tariff,
        system: systemPromptFor(task),
        promptVersion: PROMPT_VERSION,
        tools: [...equipment.tools.values()].map((tool) => tool.definition),
      },
      () => ({ at: clock.now(), workedMs: timer.read() }),
    )
    return supervise(host, { journal, lease, equipment, timer })
  } catch (error) {
    await equipment?.close()
    lease.release()
    throw error
  }
}
