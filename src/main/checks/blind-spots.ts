// A check on a place where changes are not seen would pass whatever the run did.
import { Refusal } from '../../shared/text/errors.ts'
import { ancestorsOf } from '../../shared/log/files.ts'
import { type Check, nameOf } from '../../shared/task/checks.ts'
import type { PathTest } from '../guards/glob.ts'
import { resolveGlob } from '../workspace/resolve-glob.ts'
import { DEPENDENCY_FOLDERS } from '../workspace/walk.ts'

/** `isOpenToProcesses` says whether a command or an MCP server could write at a path. */
export function refuseBlindChecks(checks: Check[], folder: string, isOpenToProcesses: PathTest): void {
  for (const { files, unchanged } of checks) {
    const written = files ?? unchanged
    if (!written) continue
    const globs = resolveGlob(folder, written)
    if (globs.length === 0)
      throw new Refusal(`The check on ${written} must name files inside the folder, ${folder}.`)
    if (!unchanged) continue
    const unseen = globs
      .flatMap((glob) => [...ancestorsOf(glob), glob])
      .find((path) => DEPENDENCY_FOLDERS.has(nameOf(path)) && isOpenToProcesses(path))
    if (unseen)
      throw new Refusal(
        `What a command changes inside ${unseen} is not seen, so "unchanged: ${unchanged}" could not fail. List ${unseen} under protect instead.`,
      )
  }
}
