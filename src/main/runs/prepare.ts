// What can be checked before the folder is copied or any server is started.
import type { Settings } from '../../shared/task/settings.ts'
import type { Tariff } from '../../shared/log/events.ts'
import { type Task, isScripted, otherReaderOf, scriptFileOf } from '../../shared/task/task.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { refuseBlindChecks } from '../checks/checks.ts'
import type { Model } from '../engine/model.ts'
import type { Ports } from '../engine/ports.ts'
import type { Upstream } from '../guests/desk.ts'
import { guestProblems, kindOf } from '../guests/kinds.ts'
import { upstreamFor } from '../guests/upstream.ts'
import type { Target } from '../models/protocol.ts'
import { hasGuest } from '../../shared/task/agent.ts'
import { connect, modelServedBy } from '../models/connect.ts'
import { findTariff, tariffFor } from '../models/prices.ts'
import { providerNamed } from '../models/providers.ts'
import { loadScript } from '../models/script.ts'
import { scriptedModel } from '../models/scripted.ts'
import type { SavedSecrets } from '../network/sites.ts'
import { savedSecretsOf } from '../tasks/service-secrets.ts'
import { permissionsFor } from '../tasks/boundary.ts'
import { ceilingsFor } from './ceilings.ts'
import type { Host } from './host.ts'
import type { Job } from './job.ts'
import { refuseSelfApproval } from '../paging/phone.ts'
import { checkAddresses } from '../paging/routes.ts'
import { runCommand } from '../tools/run-command.ts'

export interface Prepared extends Pick<Ports, 'permissions' | 'ceilings' | 'model' | 'secondReader'> {
  /** The API keys, which the run's redactor has to know. */
  keys: string[]
  savedSecrets: SavedSecrets
  secondTariff?: Tariff
  /** For a guest agent. */
  upstream?: Upstream
}

export function permissionsOf(job: Job, home: string): Ports['permissions'] {
  const { task, taskFile, rulesFolder: folder = task.folder, checkScripts, existingTests } = job
  return permissionsFor({ ...task, folder }, taskFile, home, checkScripts, existingTests)
}

export async function prepare(host: Host, job: Job, settings: Settings): Promise<Prepared> {
  const { task } = job
  const folder = job.rulesFolder ?? task.folder
  // A reload keeps the items that the run began with, whatever agent the file names now.
  const [unkept] = job.model ? [] : guestProblems(task)
  if (unkept) throw new Refusal(`${unkept.key} ${unkept.message}.`)
  if (!job.trial) refuseSelfApproval(task, checkAddresses(task.notify, settings.notify))
  const permissions = permissionsOf(job, host.store.home)
  const startsProcesses =
    hasGuest(task) || runCommand.isOffered?.(task) || Object.keys(task.mcpServers).length > 0
  const checks = [...task.done_when, ...(job.trial?.graders ?? [])]
  refuseBlindChecks(checks, folder, (path) => startsProcesses && !permissions.isReadOnly(path))
  const first = await modelFor(host, job, settings)
  if (first.target) kindOf(task)?.require?.(first.target)
  const other = job.model ? undefined : await servedReaderOf(task, settings)
  const secondTariff = other && tariffFor(other, settings)
  const second = other ? await modelFor(host, { ...job, task: other }, settings) : first
  return {
    permissions,
    ceilings: ceilingsFor(host, job, settings),
    model: first.model,
    secondReader: task.items?.second_reader ? second.model : undefined,
    secondTariff,
    upstream: hasGuest(task) && first.target ? upstreamFor(task, settings, first.target) : undefined,
    keys: [first.target?.key ?? [], second.target?.key ?? []].flat(),
    savedSecrets: await savedSecretsOf(task.network),
  }
}

async function servedReaderOf(task: Task, settings: Settings): Promise<Task | undefined> {
  const other = otherReaderOf(task)
  if (!other) return undefined
  // What a scripted run spends counts against no ceiling.
  if (isScripted(task) || isScripted(other))
    throw new Refusal('A scripted model can only be its own second reader. Write `second_reader: true`.')
  return { ...other, model: await modelServedBy(providerNamed(other.provider, settings), other.model) }
}

async function modelFor(
  { store, clock }: Host,
  { task, model }: Job,
  settings: Settings,
): Promise<{ model: Model; target?: Target }> {
  if (model) return { model }
  if (isScripted(task)) return { model: scriptedModel(await loadScript(scriptFileOf(task)), clock) }
  return connect(providerNamed(task.provider, settings), {
    model: task.model,
    effort: task.effort,
    tariff: findTariff(task, settings),
    readPicture: (hash) => store.blobs.read(hash),
  })
}
