// What the second reader made of an item, set against the values that stand for it.
import type { Values } from '../task/fields.ts'
import { clip } from '../text/format.ts'
import type { Item } from './ledger.ts'
import { standing } from './recordings.ts'
import { dropFlags, raiseFlag } from './marks.ts'
import type { RunState } from './state.ts'

const wordsOf = (text: string): string[] =>
  text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/\p{L}+|\p{N}+/gu) ?? []

/** Two readers seldom copy a name alike: "Moran" and "MORAN & SONS Ltd." agree. Digits must be the same. */
function isSameReading(a: string, b: string): boolean {
  if (!/\p{L}/u.test(a) || !/\p{L}/u.test(b)) return a === b
  if (a.replace(/\P{N}/gu, '') !== b.replace(/\P{N}/gu, '')) return false
  const [shorter = [], longer = []] = [wordsOf(a), wordsOf(b)].toSorted((x, y) => x.length - y.length)
  const words = new Set(longer)
  return shorter.join('') === longer.join('') || shorter.every((word) => words.has(word))
}

/** By field, what the second reader gave instead: an empty text if it could not read the value at all. */
export function disputesOf({ values = {}, secondRead }: Item): Values {
  if (!secondRead || !('values' in secondRead)) return {}
  const others = new Map(Object.entries(secondRead.values))
  return Object.fromEntries(
    Object.entries(values).flatMap(([field, text]) => {
      const other = others.get(field) ?? ''
      return isSameReading(text, other) ? [] : [[field, other]]
    }),
  )
}

/** Call it when either reader has spoken, or the values that stand have changed. The flag is on the step that recorded the item. */
export function flagDisputes(state: RunState, item: Item): void {
  if (!item.secondRead) return
  dropFlags(state, (flag) => flag.kind === 'readers_disagree' && flag.item === item.name)
  const sentences = Object.entries(disputesOf(item)).map(([field, other]) => {
    const reading = other ? `gave ${clip(other, 80)}` : 'could not read it'
    return `${field} was recorded as ${clip(item.values?.[field] ?? '', 80)}, but the second reader ${reading}`
  })
  const step = standing(item.recordings ?? [], item.path)?.step ?? state.steps.length
  if (sentences.length > 0)
    raiseFlag(state, 'readers_disagree', step, `${item.name}: ${sentences.join('; ')}.`, item.name)
}

export function takeSecondRead(state: RunState, name: string, read: Item['secondRead']): void {
  const item = state.ledger?.byName.get(name)
  if (!item) return
  item.secondRead = read
  flagDisputes(state, item)
}
