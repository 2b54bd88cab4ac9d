// Valid YAML that probably does not mean what its writer meant.
import { isPair, isScalar, Scalar, visit, type Document, type Pair } from 'yaml'

/** Free text, in which a `#` is as likely to be meant as to start a comment. */
export const PROSE_KEYS = new Set(['prompt', 'instructions'])
/** Names, which stay as typed even if they look like numbers: `007`, `2026.10`. */
export const NAME_KEYS = new Set(['name', 'folder'])
export const MAX_ALIASES = 100
export const QUOTE_IT =
  'Put the value in single quotes, or write | after the key and the text indented below it'

export const keyOf = (pair: unknown): string =>
  isPair(pair) && isScalar(pair.key) ? String(pair.key.value) : ''

interface Doubt {
  offset: number
  message: string
}

export function firstDoubt(document: Document, text: string): Doubt | undefined {
  const doubts: Doubt[] = []
  let aliases = 0
  visit(document, {
    Alias(_key, alias) {
      const offset = alias.range?.[0] ?? 0
      if (++aliases > MAX_ALIASES) {
        doubts.push({ offset, message: `is over the limit of ${MAX_ALIASES} aliases. Write the values out` })
      } else if (!alias.resolve(document)) {
        doubts.push({ offset, message: `starts a value with *, which YAML reserves. ${QUOTE_IT}` })
      }
    },
    Map(_key, map) {
      const seen = new Set<string>()
      for (const pair of map.items) {
        const key = keyOf(pair)
        const offset = (isScalar(pair.key) ? pair.key : map).range?.[0] ?? 0
        if (!isScalar(pair.key))
          doubts.push({ offset, message: `has brackets that YAML reads as a key. ${QUOTE_IT}` })
        else if (seen.has(key)) doubts.push({ offset, message: `sets ${key} a second time. Keep only one` })
        else if (map.flow && pair.value === null)
          doubts.push({
            offset,
            message: `has "${pair.key.source}" with no value. Inside { }, put a space after each colon, and quote a value that has a comma`,
          })
        seen.add(key)
        doubts.push(...cutText(pair, text))
      }
    },
  })
  return doubts.toSorted((a, b) => a.offset - b.offset)[0]
}

/** A comment set apart by two spaces is plainly one. `Fix issue #12` is not. */
function cutText(pair: Pair, text: string): Doubt[] {
  const key = keyOf(pair)
  if (!isScalar(pair.value) || pair.value.type !== Scalar.PLAIN || pair.value.value === null) return []
  const offset = pair.value.range?.[1] ?? 0
  if (PROSE_KEYS.has(key) && pair.value.anchor && !text.includes(`*${pair.value.anchor}`)) {
    return [{ offset, message: `starts a value with &, which YAML reserves. ${QUOTE_IT}` }]
  }
  const rest = text.slice(offset, offset + 200)
  const isCut = PROSE_KEYS.has(key)
    ? /^( #|[ \t]+#\S|\n +#\S)/.test(rest)
    : NAME_KEYS.has(key) && /^ #\S/.test(rest)
  return isCut
    ? [{ offset, message: `has a #, from which YAML would drop the rest of ${key}. ${QUOTE_IT}` }]
    : []
}
