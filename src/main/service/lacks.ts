// What a task needs and the service lacks, judged from any process by what the service has said of its own
// environment. It only warns, and so may name what would not refuse a start. `tasks/foresight.ts` finds the refusals.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { agentCommandOf } from '../../shared/task/agent.ts'
import { serversOf } from '../../shared/task/mcp-servers.ts'
import type { Settings } from '../../shared/task/settings.ts'
import { type Task, readersOf } from '../../shared/task/task.ts'
import { orProblem } from '../../shared/text/errors.ts'
import { formatList } from '../../shared/text/format.ts'
import { loadSettings } from '../config/settings-file.ts'
import { unsetVariablesIn } from '../config/variables.ts'
import { parseCommand } from '../guards/command-rules.ts'
import { parseRule } from '../guards/rule.ts'
import { glanceAtKey } from '../models/keychain.ts'
import { tariffFor } from '../models/prices.ts'
import { type Provider, originOf, providerNamed } from '../models/providers.ts'
import { PROXY_VARIABLES } from '../network/proxy.ts'
import { secretNameOf } from '../network/sites.ts'
import { programVariables } from '../sandbox/programs.ts'
import { projectAbove } from '../sandbox/project.ts'
import { textWithVariables } from '../tasks/foresight.ts'
import { isInstalled } from './install.ts'
import { type ServiceRecord, isServiceUp, readRecord } from './presence.ts'
import { namesSetIn, readVariables, variablesFile } from './variables.ts'

interface Environment extends Pick<ServiceRecord, 'path' | 'canReadKeychain'> {
  has: (variable: string) => boolean
  /** Where the operator mends it. */
  file: string
}

function environmentOf(home: string, record: ServiceRecord): Environment {
  const given = readVariables(home, record.path)
  const names = new Set([...record.variables.filter((name) => !(name in given)), ...namesSetIn(given)])
  return {
    ...record,
    path: given.PATH ?? record.path,
    has: (name) => names.has(name),
    file: variablesFile(home),
  }
}

/** The variables in a service's headers, without those that the service will find in the keychain. */
async function headerVariablesOf({ network }: Task, service: Environment): Promise<string[]> {
  const names: string[] = []
  for (const { url, headers } of network)
    for (const name of unsetVariablesIn(JSON.stringify(headers), service.has)) {
      const mayBeSaved = service.canReadKeychain !== false && URL.canParse(url)
      if (!mayBeSaved || !(await glanceAtKey(secretNameOf(url, name)))) names.push(name)
    }
  return names
}

async function keyLack(provider: Provider, service: Environment): Promise<string[]> {
  const { writtenKey, isFree, keyVariables } = provider
  if (writtenKey || isFree || keyVariables.some((name) => service.has(name))) return []
  const [variable] = keyVariables
  const cure = variable
    ? `Add a line ${variable}=… to ${service.file}.`
    : `Give the provider \`key: \${NAME}\` in the settings, and add a line NAME=… to ${service.file}.`
  if (!(await glanceAtKey(originOf(provider))))
    return variable ? [`The service has no key for ${provider.provider}. ${cure}`] : []
  return service.canReadKeychain === false
    ? [`The key for ${provider.provider} is in the keychain, which the service could not read. ${cure}`]
    : []
}

async function variableLacks(
  task: Task,
  settings: Settings,
  providers: Provider[],
  service: Environment,
): Promise<string[]> {
  const written = [textWithVariables(task, settings), ...providers.map(({ writtenKey }) => writtenKey)].join()
  // Without the address that this process has, the service would ask another server.
  const addresses = providers.flatMap(({ urlVariable }) => urlVariable ?? [])
  // Nor would it get out of an office. Either case of a proxy's variable will do.
  const waysOut = [...PROXY_VARIABLES, 'NODE_EXTRA_CA_CERTS'].filter(
    (name) => process.env[name] && !service.has(name.toUpperCase()) && !service.has(name.toLowerCase()),
  )
  const weights = task.items && process.env.NIGHTDESK_OCR_MODELS ? ['NIGHTDESK_OCR_MODELS'] : []
  const inHeaders = await headerVariablesOf(task, service)
  const names = [
    ...new Set([
      ...unsetVariablesIn(written, service.has),
      ...inHeaders,
      ...addresses,
      ...waysOut,
      ...weights,
    ]),
  ]
  return names
    .filter((name) => !service.has(name))
    .map((name) => `The service lacks the variable ${name}. Add a line ${name}=… to ${service.file}.`)
}

function programsOf(task: Task): string[] {
  const { done_when: checks, hooks, permissions } = task
  // The first command of set-up may install whatever runs in the sandbox after it.
  const [setup] = task.commands.setup
  const later = [
    agentCommandOf(task) ?? [],
    ...checks.map((check) => ('command' in check && check.command) || []),
    ...permissions.allow.map(parseRule).map((rule) => (rule?.tool === 'run_command' && rule.pattern) || []),
  ].flat()
  const commands = [...(setup ? [setup] : later), ...hooks.before_tool, ...hooks.on_stop]
  const named = commands.flatMap((command) => {
    const programs = parseCommand(command).parts.map(({ words: [program] }) => program)
    const setsOwnPath = /\bPATH=/.test(command) || programs.includes('source') || programs.includes('.')
    return setsOwnPath ? [] : programs
  })
  const servers = serversOf(task).flatMap(({ command, sandbox }) => (setup && sandbox ? [] : command))
  return [...new Set([...named, ...servers])].flatMap((name) => name?.match(/^\w[\w.+-]*$/) ?? [])
}

async function programLacks(home: string, task: Task, service: Environment): Promise<string[]> {
  const programs = programsOf(task)
  if (programs.length === 0 || process.platform === 'win32') return []
  const { folder } = task
  const env = programVariables({ root: folder, folder, above: projectAbove(folder, home) }, service.path)
  // The shell also knows which words are its own.
  const script = 'for name; do command -v "$name" >/dev/null || echo "$name"; done'
  const { stdout } = await promisify(execFile)('/bin/sh', ['-c', script, 'sh', ...programs], { env })
  const missing = stdout.split('\n').filter(Boolean)
  if (missing.length === 0) return []
  return [
    `The service's PATH has no ${formatList(missing)}. Install what is missing, or add a line PATH=FOLDER:$PATH to ${service.file}.`,
  ]
}

/** Nothing for a task that the service would neither start nor resume. */
export async function lacksOf(home: string, task: Task): Promise<string[]> {
  if (!task.schedule && !task.resume_interrupted) return []
  const isUp = isServiceUp(home)
  const record = isUp || isInstalled(home) ? readRecord(home) : undefined
  const absence =
    task.resume_interrupted && !isUp
      ? [
          'Only the service resumes an interrupted run, and it is not running. Turn it on under Settings, or with `nightdesk service install`.',
        ]
      : []
  if (!record) return absence

  const { value: found, problem } = orProblem(() => {
    const settings = loadSettings(home)
    const providers = readersOf(task).map(({ provider }) => providerNamed(provider, settings))
    return { settings, providers, service: environmentOf(home, record) }
  })
  if (!found) return [...absence, problem ?? []].flat()
  const { settings, providers, service } = found
  const lacks = [
    absence,
    ...(await Promise.all(providers.map((provider) => keyLack(provider, service)))),
    await variableLacks(task, settings, providers, service),
    readersOf(task).flatMap((reader) => orProblem(() => tariffFor(reader, settings)).problem ?? []),
    await programLacks(home, task, service),
  ]
  return [...new Set(lacks.flat())]
}
