// What a task gives its sandbox, and where a run keeps its /tmp.
import { existsSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import type { HostAsked } from '../../shared/log/hosts.ts'
import { hostEntriesOf } from '../../shared/task/hosts.ts'
import type { Task } from '../../shared/task/task.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { WORK_FOLDER } from '../config/home.ts'
import { expandVariables } from '../config/variables.ts'
import type { SandboxOptions } from '../sandbox/sandbox.ts'
import { holds, relativeTo } from '../workspace/files.ts'

/** A sandbox has its own. */
const REPLACED = ['/tmp', '/run', '/dev', '/proc']

export const tmpFolderOf = (home: string, run: string): string =>
  join(realpathSync.native(home), WORK_FOLDER, `tmp-${run}`)

/** Refuses a folder that cannot be shown, or a variable that is not set. */
export function sandboxOptionsFor(
  { commands: { env, read, hosts } }: Task,
  home: string,
  onAsked: (asked: HostAsked) => Promise<void> = () => Promise.resolve(),
): SandboxOptions {
  for (const folder of read) {
    const fault = faultOf(folder, realpathSync.native(home))
    if (fault) throw new Refusal(`commands.read names ${folder}, which ${fault}.`)
  }
  const variables = Object.entries(env).map(([name, value]) => [name, expandVariables(value)] as const)
  const openOutlet = async () =>
    (await import('../network/outlet.ts')).openOutlet(
      { entries: hostEntriesOf(hosts), onAsked },
      join(realpathSync.native(home), WORK_FOLDER, 'authorities'),
    )
  return { home, read, env: Object.fromEntries(variables), openOutlet }
}

function faultOf(folder: string, home: string): string | undefined {
  if (!existsSync(folder)) return 'is no longer there'
  if (holds(folder, home)) return "holds Nightdesk's own data. Name only the folders that commands need"
  if (relativeTo(home, folder)?.startsWith(`${WORK_FOLDER}/`) === false)
    return "is part of Nightdesk's own data"
  return REPLACED.includes(folder) ? 'the sandbox has one of its own for. Name a folder inside it' : undefined
}
