// A task as the form holds it: whatever the file said, changed one key at a time, so that keys which the
// form does not know are saved as they were.
import { flag, isRecord } from '../../shared/task/schema-parts.ts'

export type Draft = Record<string, unknown>

/** `key` is a path, such as `limits.usd`. */
export function valueAt(draft: Draft, key: string): unknown {
  return key.split('.').reduce<unknown>((value, name) => (isRecord(value) ? value[name] : undefined), draft)
}

export const asText = (value: unknown): string =>
  typeof value === 'string' ? value : JSON.stringify(value ?? null)
export const textAt = (draft: Draft, key: string): string => asText(valueAt(draft, key) ?? '')

export const isOn = (draft: Draft, key: string): boolean => flag.safeParse(valueAt(draft, key)).data === true

export const mapOf = (value: unknown): Draft => (isRecord(value) ? value : {})
export const mapAt = (draft: Draft, key: string): Draft => mapOf(valueAt(draft, key))

export const hasCommandAgent = (draft: Draft): boolean => isRecord(draft.agent)

/** One entry may have been written without its brackets. */
export const listAt = (draft: Draft, key: string): unknown[] => [valueAt(draft, key) ?? []].flat()

export function without(map: Draft, name: string): Draft {
  const { [name]: _removed, ...others } = map
  return others
}

/** Undefined removes the key, and any map that this leaves empty. */
export function withValue(draft: Draft, key: string, value: unknown): Draft {
  const [name = '', ...rest] = key.split('.')
  const next = rest.length > 0 ? withValue(mapOf(draft[name]), rest.join('.'), value) : value
  if (next !== undefined && !(isRecord(next) && Object.keys(next).length === 0))
    return { ...draft, [name]: next }
  return without(draft, name)
}

export const withList = (draft: Draft, key: string, entries: unknown[]): Draft =>
  withValue(draft, key, entries.length > 0 ? entries : undefined)

/** A number where that reads back as it was typed, so that the file says 5 and not "5". */
export function numberOrText(text: string): number | string {
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text
}

/** From the strictest, which is the order in which they win. */
export const RULINGS = ['deny', 'ask', 'allow'] as const

export const rulesOf = (draft: Draft, ruling: string): unknown[] => listAt(draft, `permissions.${ruling}`)

export const rulingOf = (draft: Draft, rule: string): (typeof RULINGS)[number] | undefined =>
  RULINGS.find((ruling) => rulesOf(draft, ruling).includes(rule))

/** Puts a rule in one list and takes it out of the others; with no such list, out of all. */
export function withRule(draft: Draft, rule: unknown, chosen?: string): Draft {
  return RULINGS.reduce((result, ruling) => {
    const before = rulesOf(draft, ruling)
    if (before.includes(rule) === (ruling === chosen)) return result
    const rules = ruling === chosen ? [...before, rule] : before.filter((other) => other !== rule)
    return withList(result, `permissions.${ruling}`, rules)
  }, draft)
}
