// Whether the commands in the background can go on, given what a snapshot has found.
import { ancestorsOf } from '../../shared/log/files.ts'
import type { RunState } from '../../shared/log/state.ts'
import { clip, formatList } from '../../shared/text/format.ts'
import type { Breach } from '../engine/ports.ts'
import type { PathTest } from '../guards/glob.ts'

const named = (paths: string[]): string => clip(formatList(paths), 300)

/** Why they cannot, given the changes from `known` on. `isCovered` says what a new sandbox would mount over. */
export function breachIn(
  { changes, trespasses }: RunState,
  known: number,
  offences: string[],
  isCovered: PathTest,
): Breach | undefined {
  if (offences.length > 0)
    return {
      how: `It was stopped: ${named(offences)} changed while it ran, which may not be changed, and that has been put back.`,
      isTrespass: true,
    }
  // A mount goes when its file is replaced, and a new file never had one.
  const bare = changes
    .slice(known)
    .map(({ path }) => path)
    .filter((path) => isCovered(path) && !trespasses.has(path))
    .filter((path) => !['.', ...ancestorsOf(path)].some((folder) => isCovered(folder)))
  if (bare.length === 0) return undefined
  return {
    how: `It was stopped, since its sandbox no longer covered ${named(bare)}, which has changed. Start it again.`,
  }
}
