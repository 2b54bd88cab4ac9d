// What can be checked before the folder is copied or any server is started.
import type { Settings } from '../../shared/task/settings.ts'
import { SCRIPT_PREFIX, isScripted } from '../../shared/task/task.ts'
import { refuseBlindChecks } from '../checks/checks.ts'
import type { Ports } from '../engine/ports.ts'
import { connect } from '../models/connect.ts'
import { findTariff } from '../models/prices.ts'
import { providerNamed } from '../models/providers.ts'
import { loadScript } from '../models/script.ts'
import { scriptedModel } from '../models/scripted.ts'
import { permissionsFor } from '../tasks/boundary.ts'
import { ceilingsFor } from './ceilings.ts'
import type { Host } from './host.ts'
import type { Job } from './job.ts'
import { checkAddresses } from '../paging/routes.ts'
import { runCommand } from '../tools/run-command.ts'

export interface Prepared extends Pick<Ports, 'permissions' | 'ceilings' | 'model'> {
  /** The API key, which the run's redactor has to know. */
  key?: string
}

export async function prepare(host: Host, job: Job, settings: Settings): Promise<Prepared> {
  const { task, taskFile } = job
  const folder = job.rulesFolder ?? task.folder
  if (!job.trial) checkAddresses({ ...settings.notify, ...task.notify })
  const permissions = permissionsFor(
    { ...task, folder },
    taskFile,
    host.store.home,
    job.checkScripts,
    job.existingTests,
  )
  const startsProcesses = runCommand.isOffered?.(task) || Object.keys(task.mcpServers).length > 0
  const checks = [...task.done_when, ...(job.trial?.graders ?? [])]
  refuseBlindChecks(checks, folder, (path) => startsProcesses && !permissions.isReadOnly(path))
  return {
    permissions,
    ceilings: ceilingsFor(host, job, settings),
    ...(await modelFor(host, job, settings)),
  }
}

async function modelFor(
  { store, clock }: Host,
  { task, model }: Job,
  settings: Settings,
): Promise<Pick<Prepared, 'model' | 'key'>> {
  if (model) return { model }
  if (isScripted(task))
    return { model: scriptedModel(await loadScript(task.model.slice(SCRIPT_PREFIX.length)), clock) }
  const connection = await connect(providerNamed(task.provider, settings), {
    model: task.model,
    effort: task.effort,
    tariff: findTariff(task, settings),
    readPicture: (hash) => store.blobs.read(hash),
  })
  return { model: connection.model, key: connection.target.key }
}
