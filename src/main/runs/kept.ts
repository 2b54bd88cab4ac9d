// Gives the operator back a version of a file that was taken away. It never replaces anything.
import { posix } from 'node:path'
import { keptVersions } from '../../shared/log/kept.ts'
import { Refusal } from '../../shared/text/errors.ts'
import type { Host } from './host.ts'
import { withEndedRun } from './reopen.ts'
import { restorerFor } from './restore.ts'

const MAX_NAMESAKES = 100

/** Its own path, then others beside it, and lastly some at the top, in case its folder is now a file. */
function placesFor(path: string): string[] {
  const { dir, name, ext } = posix.parse(path)
  const stem = Array.from(name).slice(0, 50).join('')
  const names = Array.from(
    { length: MAX_NAMESAKES },
    (_, n) => `${stem} (restored${n ? ` ${n + 1}` : ''})${ext}`,
  )
  return [path, ...names.map((one) => posix.join(dir, one)), ...names]
}

export function restoreKept(
  host: Host,
  run: string,
  asked: { path: string; hash: string },
): Promise<{ path: string }> {
  return withEndedRun(host, run, async (journal) => {
    const { state } = journal
    const version = keptVersions(state).find(({ path, hash }) => path === asked.path && hash === asked.hash)
    if (!version) throw new Refusal(`The run keeps no such version of ${asked.path}.`)
    const restorer = restorerFor(host.store, state, state.start.task.folder)
    for (const to of placesFor(version.path)) {
      const plan = await restorer.plan([{ path: to, before: version.entry, after: null }])
      if (plan.conflicts.length > 0) continue
      const [failed] = (await restorer.carryOut(plan.changes)).conflicts
      if (failed) throw new Refusal(`${failed.path} could not be written, because ${failed.why}.`)
      journal.record({ type: 'version.restored', version: { path: version.path, hash: version.hash }, to })
      return { path: to }
    }
    throw new Refusal(`There are too many restored versions of ${version.path}. Move some away.`)
  })
}
