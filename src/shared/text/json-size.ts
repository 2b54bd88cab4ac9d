import { formatCount } from './format.ts'

const MAX_CHECKED = { values: 5_000_000, depth: 1000 }

/** Why a text is too much to parse for a check, if it is. */
export function excessIn(json: string): string | undefined {
  const { values, depth } = measureJson(json)
  if (depth > MAX_CHECKED.depth) return `the data is nested more than ${formatCount(MAX_CHECKED.depth)} deep`
  if (values > MAX_CHECKED.values)
    return `the data has more than ${formatCount(MAX_CHECKED.values)} JSON values`
  return undefined
}

/** Counts without parsing, since a short text can parse into a great deal of memory. */
export function measureJson(json: string): { values: number; depth: number } {
  const size = { values: 0, depth: 0 }
  let [depth, isInText] = [0, false]
  for (let at = 0; at < json.length; at++) {
    const character = json[at]
    if (character === '\\') at += 1
    else if (character === '"') isInText = !isInText
    else if (isInText) continue
    else if (character === ',') size.values += 1
    else if (character === '}' || character === ']') depth -= 1
    else if (character === '{' || character === '[') {
      size.values += 1
      size.depth = Math.max(size.depth, ++depth)
    }
  }
  return size
}
