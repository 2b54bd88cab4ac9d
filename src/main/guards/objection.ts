import { ancestorsOf } from '../../shared/log/files.ts'
import type { Amendment } from '../../shared/task/changes.ts'

/** Why something is refused. */
export interface Objection {
  /** For the model. */
  why: string
  /** For the operator: the edits of the task that would allow it. Absent if no task could allow it. */
  remedy?: Amendment[]
}

export const MAX_REMEDIES = 5

/** The first few of the paths that lie in none of the others. */
export function outermost(paths: readonly string[]): string[] {
  const all = new Set(paths)
  return [...all]
    .filter((path) => !ancestorsOf(path).some((folder) => all.has(folder)))
    .slice(0, MAX_REMEDIES)
}

/** The first reason, and all that would have to change. */
export function combined(objections: Objection[]): Objection | undefined {
  const [first] = objections
  const final = objections.find(({ remedy }) => !remedy)
  if (!first || final) return final
  const edits = objections.flatMap(({ remedy = [] }) => remedy)
  const distinct = new Map(edits.map((edit) => [JSON.stringify(edit), edit]))
  return { why: first.why, remedy: [...distinct.values()].slice(0, MAX_REMEDIES) }
}
