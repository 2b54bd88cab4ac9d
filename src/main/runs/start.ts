import { randomBytes } from 'node:crypto'
import { resolve } from 'node:path'
import type { Task } from '../../shared/task.ts'
import { loadSettings } from '../config/settings-file.ts'
import { loadTask } from '../config/task-file.ts'
import type { Model } from '../engine/model.ts'
import { PROMPT_VERSION, systemPromptFor } from '../engine/prompt.ts'
import { WorkTimer } from '../engine/work-timer.ts'
import { tariffFor } from '../models/prices.ts'
import { StoredJournal } from '../store/journal.ts'
import { modelFor, toolsFor } from './equip.ts'
import type { Host, LiveRun } from './host.ts'
import { supervise } from './supervise.ts'

export interface Job {
  task: Task
  taskFile: string
  /** Takes the place of the task's own. */
  model?: Model
}

export const jobFrom = (taskFile: string): Job => ({ task: loadTask(taskFile), taskFile: resolve(taskFile) })

/** Throws a Refusal, with nothing recorded or spent, if the job cannot start. */
export async function startRun(host: Host, { task, taskFile, model: givenModel }: Job): Promise<LiveRun> {
  const { store, clock } = host
  const settings = loadSettings(store.home)
  const tariff = tariffFor(task, settings)
  const tools = toolsFor(task)
  const model = givenModel ?? (await modelFor(task, settings, clock))

  const run = randomBytes(6).toString('hex')
  const lease = store.leases.claim(run, task.folder)
  try {
    store.lastWords.reserveSpace()
    const timer = new WorkTimer(() => clock.awakeMs())
    const journal = StoredJournal.start(
      store,
      {
        type: 'run.started',
        run,
        task,
        taskFile,
        tariff,
        system: systemPromptFor(task),
        promptVersion: PROMPT_VERSION,
        tools: [...tools.values()].map((tool) => tool.definition),
      },
      () => ({ at: clock.now(), workedMs: timer.read() }),
    )
    return supervise(host, { journal, lease, model, tools, timer })
  } catch (error) {
    lease.release()
    throw error
  }
}
