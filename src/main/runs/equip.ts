// Turns a task into the model, tools and guards that it runs with, refusing what cannot work.
import { Refusal } from '../../shared/errors.ts'
import type { Settings } from '../../shared/settings.ts'
import { SCRIPT_PREFIX, type Task, isScripted, limitsOf } from '../../shared/task.ts'
import { MCP_PREFIX } from '../../shared/tools.ts'
import { openChecks } from '../checks/checks.ts'
import { secretsOf } from '../config/variables.ts'
import type { Model } from '../engine/model.ts'
import type { Ports } from '../engine/ports.ts'
import type { Tool } from '../engine/tool.ts'
import type { Pot } from '../guards/budget.ts'
import { createRedactor } from '../guards/redaction.ts'
import { namesTool, parseRule } from '../guards/rule.ts'
import { loadScript } from '../models/script.ts'
import { scriptedModel } from '../models/scripted.ts'
import { type Sandbox, openSandbox } from '../sandbox/sandbox.ts'
import { fileTools } from '../tools/file-tools.ts'
import { readOutput } from '../tools/read-output.ts'
import { remember } from '../tools/remember.ts'
import { reportBlocked } from '../tools/report-blocked.ts'
import { reportUnknown } from '../tools/report-unknown.ts'
import { runCommand } from '../tools/run-command.ts'
import { wait } from '../tools/wait.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { permissionsFor } from './boundary.ts'
import { ceilingsFor } from './ceilings.ts'
import { endpointFor, requireKey } from './credentials.ts'
import { hooksFor } from './hooks.ts'
import type { Host } from './host.ts'
import { wholeOutput } from './log-pages.ts'
import { checkAddresses } from './paging/routes.ts'

/** A run of an eval or a drill. Whatever would ask is denied, nobody is paged and no note is saved. */
export interface TrialSetting {
  /** The eval or drill that it belongs to. */
  of: string
  /** A budget that it shares with other trials. */
  pot?: () => Pot
  /** Those of connections that were taken out of the task. */
  secrets?: string[]
  adaptTools?: (tools: Tool[]) => Tool[]
}

export interface Job {
  task: Task
  taskFile: string
  /** The folder that the task's rules were written for, if the run works in another. */
  rulesFolder?: string
  /** Takes the place of the task's own. */
  model?: Model
  /** Globs of the scripts that its checks run, if they were fixed earlier. */
  checkScripts?: string[]
  trial?: TrialSetting
  /** With `items.separately`: it stops after this many items, and says what the rest should take. */
  tryFirst?: number
}

export interface Equipment extends Pick<
  Ports,
  'model' | 'tools' | 'permissions' | 'redactor' | 'checks' | 'ceilings'
> {
  hooks: ReturnType<typeof hooksFor>
  /** Ends every process that was started for the run. */
  close(): Promise<void>
}

/** A shell is offered only to a task that names it: `*` is not enough. */
export function offersCommands({ permissions: { allow, ask } }: Task): boolean {
  return [...allow, ...ask].some((rule) => parseRule(rule)?.tool === 'run_command')
}

/** What can be checked before the folder is copied or any server is started. */
export async function prepare(host: Host, job: Job, settings: Settings) {
  const { task, taskFile } = job
  const folder = job.rulesFolder ?? task.folder
  if (!job.trial) checkAddresses({ ...settings.notify, ...task.notify })
  return {
    permissions: permissionsFor({ ...task, folder }, taskFile, host.store.home, job.checkScripts),
    ceilings: ceilingsFor(host, job, settings),
    ...(await modelFor(host, job, settings)),
  }
}

async function modelFor(
  { store, clock }: Host,
  { task, model }: Job,
  settings: Settings,
): Promise<{ model: Model; key?: string }> {
  if (model) return { model }
  if (isScripted(task))
    return { model: scriptedModel(await loadScript(task.model.slice(SCRIPT_PREFIX.length)), clock) }
  const { url } = endpointFor(settings)
  const key = await requireKey(url)
  const { anthropicModel } = await import('../models/anthropic.ts')
  return { model: anthropicModel(task, { url, key }, (hash) => store.blobs.read(hash)), key }
}

/** `root` is where the run's files are: the task's folder or a staged copy. */
export async function equip(
  host: Host,
  job: Job,
  { key, ...prepared }: Awaited<ReturnType<typeof prepare>>,
  root: string,
): Promise<Equipment> {
  const { store, clock } = host
  const { task, taskFile, rulesFolder } = job
  const redactor = createRedactor({
    secrets: [...secretsOf(task), ...(job.trial?.secrets ?? []), ...(key ? [key] : [])],
    personal: task.redact,
  })
  const workspace: Workspace = {
    root,
    reach: prepared.permissions,
    holdsSecret: async (text) => (await redactor.redact(text)) !== text,
  }

  const opened: { close(): Promise<void> }[] = []
  const close = async (): Promise<void> => {
    for (const resource of opened.splice(0).toReversed()) await Promise.allSettled([resource.close()])
  }
  const keep = <Resource extends (typeof opened)[number]>(resource: Resource): Resource => {
    opened.push(resource)
    return resource
  }
  let opening: Promise<Sandbox> | undefined
  const sandbox = (): Promise<Sandbox> =>
    (opening ??= openSandbox(workspace, { home: store.home }).then(keep))

  try {
    const tools = [
      ...fileTools(workspace),
      readOutput((run, seq) => wholeOutput(store, run, seq)),
      wait,
      remember(
        async (note) => job.trial || store.notes.add(task.name, await redactor.redact(note), clock.now()),
      ),
      reportUnknown,
      reportBlocked,
    ]
    if (offersCommands(task)) tools.push(runCommand(await sandbox()))
    if (task.network.length > 0) {
      const { httpRequest } = await import('../tools/http-request.ts')
      tools.push(httpRequest(workspace, task.network))
    }
    if (Object.keys(task.mcpServers).length > 0) {
      const { connectMcp } = await import('../mcp/connect.ts')
      const { toolTimeMs } = limitsOf(task.limits)
      tools.push(...keep(await connectMcp(task.mcpServers, { root, sandbox, toolTimeMs })).tools)
    }
    checkMcpRules(task, tools)
    const byName = new Map(
      (job.trial?.adaptTools?.(tools) ?? tools).map((tool) => [tool.definition.name, tool]),
    )
    const checks = await openChecks(task.done_when, {
      folder: rulesFolder ?? task.folder,
      workspace,
      sandbox,
      clock,
    })
    return { ...prepared, tools: byName, checks, redactor, hooks: hooksFor(task, taskFile, clock), close }
  } catch (error) {
    await close()
    // It may quote what a server printed.
    throw error instanceof Refusal ? new Refusal(await redactor.redact(error.message)) : error
  }
}

/** A misspelt deny or ask rule would let the real tool through whenever a wider rule allows it. */
function checkMcpRules({ permissions: { deny, ask } }: Task, tools: Tool[]): void {
  const names = tools.map((tool) => tool.definition.name).filter((name) => name.startsWith(MCP_PREFIX))
  const stray = [...deny, ...ask]
    .flatMap((text) => parseRule(text) ?? [])
    .find((rule) => rule.tool.startsWith(MCP_PREFIX) && !names.some((name) => namesTool(rule, name)))
  if (stray && names.length > 0)
    throw new Refusal(`The rule "${stray.text}" names no tool. The servers offer ${names.join(', ')}.`)
}
