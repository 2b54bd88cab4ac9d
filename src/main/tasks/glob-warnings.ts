// A glob that matches nothing keeps nothing safe, and would otherwise fail in silence.
import type { Task } from '../../shared/task/task.ts'
import { SECOND } from '../../shared/text/units.ts'
import { covering, doubtAbout } from '../guards/glob.ts'
import { resolveGlob } from '../workspace/resolve-glob.ts'
import { walk } from '../workspace/walk.ts'
import { globOfRule } from './rule-problems.ts'

/** A start is not held up for longer, so a folder too large to look through gets no warning. */
const MAX_LOOK_MS = 3 * SECOND

async function unmatched(folder: string, globs: string[]): Promise<string[]> {
  let left = globs.map((glob) => ({ glob, covers: covering(resolveGlob(folder, glob)) }))
  if (left.length === 0) return []
  const signal = AbortSignal.timeout(MAX_LOOK_MS)
  const enters = (name: string): boolean => left.some(({ glob }) => glob.includes(name))
  try {
    for await (const { relative, kind, closed } of walk(
      { absolute: folder, relative: '.' },
      { signal, enters },
    )) {
      if (kind !== 'folder' || closed) left = left.filter(({ covers }) => !covers(relative))
      if (left.length === 0) break
    }
  } catch {
    // Out of time, or the folder has gone, which the start itself reports.
    return []
  }
  return left.map(({ glob }) => glob)
}

const globsInRules = ({ permissions, polling }: Task): string[] =>
  [...Object.values(permissions).flat(), ...polling].flatMap((rule) => globOfRule(rule) ?? [])

export function globsOf(task: Task): string[] {
  const { protect, append_only: appendOnly, unprotect, done_when: checks, items } = task
  const checked = checks.flatMap(({ files, unchanged }) => files ?? unchanged ?? [])
  return [
    ...new Set([globsInRules(task), protect, appendOnly, unprotect, checked, items?.files ?? []].flat()),
  ]
}

export async function globWarnings(task: Task): Promise<string[]> {
  const rules = [...globsInRules(task), ...task.append_only]
  const doubts = globsOf(task).flatMap((glob) => {
    const doubt = doubtAbout(glob)
    if (doubt) return `The pattern ${glob} may not match what you mean: ${doubt}.`
    const isOutside = rules.includes(glob) && resolveGlob(task.folder, glob).length === 0
    return isOutside ? `The pattern ${glob} is outside ${task.folder}, so it matches nothing.` : []
  })
  const idle = await unmatched(task.folder, task.protect)
  return [...doubts, ...idle.map((glob) => `The protect pattern ${glob} matches no file in ${task.folder}.`)]
}
