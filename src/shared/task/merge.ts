// Two people's edits of one document, such as a form's and another window's.
import { isRecord } from './schema-parts.ts'

/** The order of a section's keys does not count. */
export function isSameData(one: unknown, other: unknown): boolean {
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((entry, place) => isSameData(entry, other[place]))
  if (!isRecord(one) || !isRecord(other)) return one === other
  return Object.keys({ ...one, ...other }).every((key) => isSameData(own(one, key), own(other, key)))
}

type Section = Record<string, unknown>

const own = (section: Section, key: string): unknown =>
  Object.hasOwn(section, key) ? section[key] : undefined

/** `theirs`, with what `mine` has changed since `base`. Where both changed a key, mine stands: a clash. */
export function mergeEdits(
  base: Section,
  mine: Section,
  theirs: Section,
): { merged: Section; clashes: string[] } {
  const clashes: string[] = []
  const entries = Object.keys({ ...theirs, ...mine }).map((key): [string, unknown] => {
    const [was, my, their] = [base, mine, theirs].map((section) => own(section, key))
    if (isSameData(was, my)) return [key, their]
    if (isSameData(was, their) || isSameData(my, their)) return [key, my]
    const [before, ours, others] = [was ?? {}, my ?? {}, their ?? {}]
    if (!isRecord(before) || !isRecord(ours) || !isRecord(others)) {
      clashes.push(key)
      return [key, my]
    }
    const inner = mergeEdits(before, ours, others)
    clashes.push(...inner.clashes.map((name) => `${key}.${name}`))
    return [key, Object.keys(inner.merged).length > 0 ? inner.merged : undefined]
  })
  return { merged: Object.fromEntries(entries.filter(([, value]) => value !== undefined)), clashes }
}
