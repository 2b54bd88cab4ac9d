// Keys and variables are those of the process that keeps the schedules, so it says what it lacks for the others to show.
import { serversOf } from '../../shared/task/mcp-servers.ts'
import type { Settings } from '../../shared/task/settings.ts'
import { type Task, readersOf } from '../../shared/task/task.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { MINUTE, SECOND } from '../../shared/text/units.ts'
import { loadSettings } from '../config/settings-file.ts'
import { expandVariables } from '../config/variables.ts'
import { providerNamed, serverOf } from '../models/providers.ts'
import { sitesOf } from '../network/sites.ts'
import { checkAddresses } from '../paging/routes.ts'
import type { Store } from '../store/store.ts'
import { digestOfTaskFile } from './last-drill.ts'
import { readSaved } from './saved.ts'
import { savedSecretsOf } from './service-secrets.ts'

const LOOK_MS = 2 * SECOND

/** Better words for what this process lacks, if it has any. */
export type Explain = (task: Task) => Promise<string[]>

/** The parts of a task whose variables must be set. Those in a service's headers may be in the keychain instead. */
export const textWithVariables = (task: Task, { notify }: Settings): string =>
  JSON.stringify([task.commands.env, serversOf(task), { ...notify, ...task.notify }])

/** Throws what a start in this process would. It asks no server. */
async function checkEnvironment(home: string, task: Task): Promise<void> {
  const settings = loadSettings(home)
  checkAddresses({ ...settings.notify, ...task.notify })
  expandVariables(textWithVariables(task, settings))
  sitesOf(task.network, await savedSecretsOf(task.network))
  for (const { provider } of readersOf(task)) await serverOf(providerNamed(provider, settings))
}

/** Judges a task when it is saved or changed, and again every minute. Returns the function that stops it. */
export function foreseeRefusals(store: Store, explain?: Explain): () => Promise<void> {
  const judged = new Map<string, { digest: string; at: number }>()
  const reportFailure = store.diagnostics.reporter('Cannot tell what a schedule lacks')
  let looking: Promise<void> | undefined

  async function lackOf(task: Task): Promise<string | undefined> {
    const lack = await checkEnvironment(store.home, task).then(() => undefined, messageOf)
    return lack && ((await explain?.(task))?.join(' ') || lack)
  }

  async function judgeAll(): Promise<void> {
    for (const { file } of store.tasks.list()) {
      if (!store.tasks.timetableOf(file).schedule) continue
      const last = judged.get(file)
      const now = { digest: digestOfTaskFile(file), at: performance.now() }
      if (last?.digest === now.digest && now.at - last.at < MINUTE) continue
      judged.set(file, now)
      const { task } = readSaved(store, file)
      const lack = task && (await lackOf(task))
      if (store.tasks.has(file)) store.tasks.update(file, (timetable) => ({ ...timetable, lack }))
    }
  }

  function look(): void {
    looking ??= judgeAll()
      .catch(reportFailure)
      .finally(() => (looking = undefined))
  }

  look()
  const timer = setInterval(look, LOOK_MS)
  return async () => {
    clearInterval(timer)
    await looking
  }
}
