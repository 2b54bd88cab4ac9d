// A background command goes on writing while the checks run, and after they have passed. Most of that is a
// server's own bookkeeping; anything else may be what the checks looked at.
import { type FileChange, isFolder, netOf } from '../../shared/log/files.ts'
import { workFolderOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { nameOf } from '../../shared/task/checks.ts'
import type { Afterwards } from '../engine/ports.ts'
import { losesContent } from '../snapshots/growth.ts'

const BOOKKEEPING = /(^|\/)nohup\.out$|\.(log|pid|pyc|tsbuildinfo|(db|sqlite3?)(-wal|-shm|-journal)?)$/i
/** Where dev servers keep what they compile for a request. */
const CACHE = /(^|\/)(\.(next|nuxt|svelte-kit|astro|angular|cache|parcel-cache|turbo)|tmp\/cache)\//

export async function changedSinceChecks(state: RunState): Promise<Afterwards> {
  const { changes, round, byproducts, originals, start } = state
  const since = changes.slice(round.firstChange).filter(({ isAmidBackground }) => isAmidBackground)
  const histories = Map.groupBy(since.length > 0 ? changes : [], ({ path }) => path)

  async function isOrdinary(change: FileChange): Promise<boolean> {
    const { path } = change
    if (byproducts.has(path)) return true
    if (start.task.done_when.some(({ command }) => command?.includes(nameOf(path)))) return false
    if (BOOKKEEPING.test(path) || CACHE.test(path)) return true
    const history = histories.get(path) ?? []
    if (originals.get(path.normalize()) || history.some((record) => !record.isAmidBackground)) return false
    // It is new tonight: a report of the check's own, or something that only grows.
    return history.every(({ isByCheck }) => isByCheck) || !(await losesContent(workFolderOf(state), change))
  }

  const found: Afterwards = { ordinary: [], doubtful: [] }
  for (const change of netOf(since.filter(({ by }) => by === 'run')))
    if (!isFolder(change.after ?? change.before))
      found[(await isOrdinary(change)) ? 'ordinary' : 'doubtful'].push(change.path)
  return found
}
