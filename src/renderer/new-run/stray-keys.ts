// Mending a key that the task does not know, and so has no field for.
import { isRecord } from '../../shared/task/schema-parts.ts'
import { type Draft, mapOf, without } from './draft.ts'

/** A problem's path counts a list's filled entries, and takes one entry without brackets for a list. */
function changedAt(node: unknown, path: string[], change: (section: Draft) => Draft): unknown {
  const [name, ...rest] = path
  if (name === undefined) return change(mapOf(node))
  if (Array.isArray(node)) {
    const filled = node.flatMap((entry, place) => (entry === null ? [] : [place]))
    return node.map((entry: unknown, place) =>
      place === filled[Number(name)] ? changedAt(entry, rest, change) : entry,
    )
  }
  const section = mapOf(node)
  if (name === '0' && !Object.hasOwn(section, name)) return changedAt(node, rest, change)
  return { ...section, [name]: changedAt(section[name], rest, change) }
}

function valueIn(node: unknown, [name, ...rest]: string[]): unknown {
  if (name === undefined) return node
  if (Array.isArray(node)) return valueIn(node.filter((entry) => entry !== null)[Number(name)], rest)
  if (isRecord(node) && Object.hasOwn(node, name)) return valueIn(node[name], rest)
  return name === '0' ? valueIn(node, rest) : undefined
}

export const withoutKey = (draft: Draft, path: string[]): Draft =>
  mapOf(changedAt(draft, path.slice(0, -1), (section) => without(section, path.at(-1) ?? '')))

/** Undefined if that would replace a value: one at `meant`, or one on the way there that is no section. */
export function withKeyMoved(draft: Draft, path: string[], meant: string[]): Draft | undefined {
  const parent = meant.slice(0, -1)
  if ((valueIn(draft, meant) ?? null) !== null || !isRecord(valueIn(draft, parent) ?? {})) return undefined
  const moved = { [meant.at(-1) ?? '']: valueIn(draft, path) }
  return mapOf(changedAt(withoutKey(draft, path), parent, (section) => ({ ...section, ...moved })))
}
