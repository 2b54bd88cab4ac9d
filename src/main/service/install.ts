// Having the system start the service, and saying how it stands.
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, isAbsolute } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { ServiceStatus } from '../../shared/api/service.ts'
import { Refusal, messageOf, orProblem } from '../../shared/text/errors.ts'
import { SECOND } from '../../shared/text/units.ts'
import { digest } from '../workspace/digest.ts'
import { causeOf } from '../workspace/files.ts'
import { launchd } from './managers/launchd.ts'
import type { Installation, Manager } from './managers/manager.ts'
import { systemd } from './managers/systemd.ts'
import { taskScheduler } from './managers/task-scheduler.ts'
import { isServiceUp, readRecord, serviceFile } from './presence.ts'
import { programVersion } from '../package-paths.ts'
import { LAUNCHER, nodeProgram } from './program.ts'
import { readVariables, variablesFile } from './variables.ts'

const MANAGERS: Partial<Record<NodeJS.Platform, Manager>> = { darwin: launchd, win32: taskScheduler }
const manager = MANAGERS[process.platform] ?? systemd

const START_UP = { waitMs: 15 * SECOND, everyMs: 100 }

function installationFor(home: string): Installation {
  // npm puts the folders of whichever project it was run in before the user's own.
  const folders = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes('node_modules'))
  return {
    name: `nightdesk-${digest(realpathSync.native(home)).slice(0, 8)}`,
    home,
    node: nodeProgram(),
    launcher: LAUNCHER,
    path: [...new Set(folders)].join(delimiter),
  }
}

export const isInstalled = (home: string): boolean => existsSync(manager.file(installationFor(home)))

function standingOf(installed: boolean, running: boolean, pid?: number): string {
  if (!running)
    return installed
      ? 'The service is installed, but not running.'
      : 'The service is not installed or running. Schedules are kept only while a console is open, and no interrupted run is resumed.'
  const started = installed
    ? 'The system starts it again if it ends.'
    : 'It was started by hand, and nothing starts it again.'
  return `The service is running${pid ? `, as process ${pid}` : ''}. ${started}`
}

export function statusOf(home: string): ServiceStatus {
  const installation = installationFor(home)
  const [installed, running] = [isInstalled(home), isServiceUp(home)]
  const record = running ? readRecord(home) : undefined
  const problems = [
    installed &&
      !running &&
      `To learn why, see ${manager.output(installation)}. If Nightdesk or Node has moved, install the service again.`,
    record &&
      record.version !== programVersion() &&
      `It is Nightdesk ${record.version}, and this is ${programVersion()}. If that lasts, install the service again.`,
    ...(installed ? (manager.warnings?.() ?? []) : []),
    orProblem(() => readVariables(home, '')).problem,
  ]
  return {
    installed,
    running,
    pid: record?.pid ?? null,
    version: record?.version ?? null,
    file: manager.file(installation),
    variablesFile: variablesFile(home),
    detail: standingOf(installed, running, record?.pid),
    problems: problems.filter((problem) => typeof problem === 'string'),
  }
}

/** A refusal leaves the file as it was. */
export async function install(home: string): Promise<ServiceStatus> {
  const installation = installationFor(home)
  const unwritable = Object.values({ ...installation }).find((text) => /\p{Cc}/u.test(text))
  if (unwritable)
    throw new Refusal(
      `A service cannot be given a path with a control character: ${JSON.stringify(unwritable)}.`,
    )
  const file = manager.file(installation)
  const before = existsSync(file) ? readFileSync(file) : undefined
  try {
    for (const needed of [file, serviceFile(home, 'lock')]) mkdirSync(dirname(needed), { recursive: true })
    writeFileSync(file, manager.content(installation))
  } catch (error) {
    throw new Refusal(`Cannot write ${file}: ${causeOf(error)}.`)
  }
  try {
    await manager.start(installation)
  } catch (error) {
    if (before) writeFileSync(file, before)
    else
      await manager
        .stop(installation)
        .catch(messageOf)
        .then(() => rmSync(file))
    throw error
  }
  for (const deadline = Date.now() + START_UP.waitMs; !isServiceUp(home) && Date.now() < deadline;)
    await sleep(START_UP.everyMs)
  return statusOf(home)
}

export async function uninstall(home: string): Promise<ServiceStatus> {
  const installation = installationFor(home)
  if (isInstalled(home)) {
    await manager.stop(installation).catch((error: unknown) => {
      // With no service up there is nothing to stop, and without its file none starts.
      if (isServiceUp(home)) throw error
    })
    rmSync(manager.file(installation))
  }
  return statusOf(home)
}
