// Turns a task into the tools, checks and hooks that it runs with, refusing what cannot work.
import { Refusal } from '../../shared/text/errors.ts'
import { limitsOf } from '../../shared/task/task.ts'
import { openChecks } from '../checks/checks.ts'
import { secretsOf } from '../config/variables.ts'
import type { Ports } from '../engine/ports.ts'
import type { Advice } from '../engine/prompt.ts'
import type { Tool } from '../engine/tool.ts'
import { kindOf } from '../guests/kinds.ts'
import { createRedactor } from '../redaction/redactor.ts'
import { keysInEnvironment } from '../models/providers.ts'
import type { Sandbox } from '../sandbox/types.ts'
import { openSandbox } from '../sandbox/sandbox.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { hooksFor } from './hooks.ts'
import { HostLog } from './host-log.ts'
import type { Host } from './host.ts'
import type { Job } from './job.ts'
import { wholeTextOf } from '../review/log-reading.ts'
import type { Prepared } from './prepare.ts'
import { sandboxOptionsFor, tmpFolderOf } from './sandboxing.ts'
import { noteOwnerOf } from '../tasks/saved.ts'
import { wasEntered } from '../tasks/handled.ts'
import type { ToolContext } from '../tools/define-tool.ts'
import { toolsOfferedTo } from '../tools/built-in.ts'

export interface RunPorts extends Pick<
  Ports,
  | 'model'
  | 'secondReader'
  | 'driveGuest'
  | 'obtainStep'
  | 'tools'
  | 'permissions'
  | 'redactor'
  | 'checks'
  | 'ceilings'
> {
  secondTariff?: Prepared['secondTariff']
  /** Whole, and not yet redacted. */
  serverInstructions: Advice[]
  hooks: ReturnType<typeof hooksFor>
  /** It is opened when it is first asked for. */
  sandbox(): Promise<Sandbox>
  hostLog: HostLog
  /** Ends every process that was started for the run. */
  close(): Promise<void>
}

/** `root` is where the run's files are: the task's folder or a staged copy. */
export async function openPorts(
  host: Host,
  run: string,
  job: Job,
  { keys, savedSecrets, upstream, ...prepared }: Prepared,
  root: string,
  wasSavedOver: Workspace['wasSavedOver'],
): Promise<RunPorts> {
  const { store, clock } = host
  const { task, taskFile, rulesFolder } = job
  const redactor = createRedactor({
    secrets: [
      ...secretsOf(task),
      ...(job.trial?.secrets ?? []),
      ...keysInEnvironment(),
      ...keys,
      ...savedSecrets.values(),
    ],
    personal: task.redact,
  })
  const workspace: Workspace = {
    root,
    seenAt: rulesFolder ?? task.folder,
    reach: prepared.permissions,
    holdsSecret: async (text) => (await redactor.redact(text)) !== text,
    wasSavedOver,
    allows: (tool, subject) => prepared.permissions.judge(tool, subject).ruling === 'allow',
  }

  const opened: { close(): Promise<void> }[] = []
  const close = async (): Promise<void> => {
    for (const resource of opened.splice(0).toReversed()) await Promise.allSettled([resource.close()])
  }
  const keep = <Resource extends (typeof opened)[number]>(resource: Resource): Resource => {
    opened.push(resource)
    return resource
  }
  const hostLog = new HostLog(redactor, () => host.live.get(run)?.journal)
  const kind = upstream && kindOf(task)
  const given = sandboxOptionsFor(task, store.home, (asked) => hostLog.add(asked))
  const options = {
    ...given,
    read: [...(given.read ?? []), ...(kind?.read?.(task) ?? [])],
    tmp: tmpFolderOf(store.home, run),
  }
  let opening: Promise<Sandbox> | undefined
  const sandbox = (): Promise<Sandbox> => (opening ??= openSandbox(workspace, options).then(keep))

  try {
    const context: ToolContext = {
      task,
      savedSecrets,
      workspace,
      sandbox,
      ledger() {
        const ledger = host.live.get(run)?.journal.state.ledger
        if (!ledger) throw new Error(`Run ${run} has no items`)
        return ledger
      },
      wasEntered: (path) => wasEntered(host, task, taskFile, path),
      wholeOutput: (of, seq) => wholeTextOf(store.log.eventAt(of, seq)),
      keepNote: async (note) =>
        job.trial ||
        store.notes.add(noteOwnerOf(store, task.name, taskFile), await redactor.redact(note), clock.now()),
    }
    const agent = upstream && (await kind?.open({ ...context, setsUp: job.setsUp, upstream }))
    const guest = agent && 'work' in agent ? agent : undefined
    const tools: Tool[] = []
    for (const tool of guest ? [] : toolsOfferedTo(task)) tools.push(await tool.open(context))
    tools.push(...(job.program?.tools ?? []))
    const serverInstructions: Advice[] = []
    if (!guest && Object.keys(task.mcpServers).length > 0) {
      const { connectMcp } = await import('../mcp/connect.ts')
      const { checkMcpRules } = await import('../mcp/rules.ts')
      const { toolTimeMs } = limitsOf(task.limits)
      const servers = keep(
        await connectMcp(task.mcpServers, { root, seenAt: workspace.seenAt, sandbox, toolTimeMs }),
      )
      checkMcpRules(task, servers)
      tools.push(...servers.tools)
      serverInstructions.push(...servers.instructions)
    }
    if (job.setsUp) await sandbox()
    const byName = new Map(
      (job.trial?.adaptTools?.(tools) ?? tools).map((tool) => [tool.definition.name, tool]),
    )
    const checks = await openChecks(task.done_when, {
      folder: rulesFolder ?? task.folder,
      workspace,
      sandbox,
      clock,
    })
    return {
      ...prepared,
      driveGuest:
        guest &&
        upstream &&
        (async (ports) =>
          (await import('../guests/driver.ts')).driveGuest(ports, guest, await sandbox(), upstream)),
      obtainStep: agent && 'obtainStep' in agent ? agent.obtainStep : undefined,
      tools: byName,
      serverInstructions,
      checks,
      redactor,
      hooks: hooksFor(task, taskFile, clock, keys),
      sandbox,
      hostLog,
      close,
    }
  } catch (error) {
    const hostFaults = await opening?.then(
      ({ watchHosts }) => watchHosts()(),
      () => [],
    )
    await close()
    if (!(error instanceof Refusal)) throw error
    // It may quote what a server printed.
    throw new Refusal(await redactor.redact([error.message, ...(hostFaults ?? [])].join('\n')))
  }
}
