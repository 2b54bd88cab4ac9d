// Two ways in which a job that renames its items is judged wrongly: no name can pass, or every name does.
import type { Problem } from '../../shared/api/tasks.ts'
import { fitsName, namePattern } from '../../shared/task/checks.ts'
import { kindsIn } from '../../shared/task/file-kinds.ts'
import type { Task } from '../../shared/task/task.ts'
import { clip } from '../../shared/text/format.ts'
import { MAX_NAMING_MS, within } from '../workspace/time-limit.ts'

/** Words that stand for a value, and that nobody wants in every name. */
const VALUE_WORD =
  /^(supplier|vendor|merchant|customer|client|company|sender|author|subject|title|date|year|month|day|weight|total|amount|price|sum|quantity|yyyy|mm|dd|yyyymmdd)$/i
/** Not the braces of `\p{L}` or `\{`, nor the name of a group. */
const PLACEHOLDER = /(?<!\\[pPu]?)\{([\p{L}_ ]+)\}|(?<!\?P?|\\k?)<([\p{L}_ ]+)>/u
const ASKS_FOR_NAMES = /\bre-?nam(e|ing)\b|\bname (each|every|it|them)\b/i
const USE_FIELDS = 'To name each file after its values, use items.fields and items.rename'

/** Of a pattern that is nothing but words, perhaps with an extension. One that ends in a separator is a prefix. */
function wordsOf(pattern: string): string[] {
  const bare = pattern.replace(/^\^|(\\?\.\w{2,4})?\$?$/g, '').replace(/\[(\p{L}{4,})\]/gu, '$1')
  return /^[\p{L} _-]*\p{L}$/u.test(bare) ? bare.split(/[ _-]+/).filter(Boolean) : []
}

/**
 * A pattern that describes the names, where it has to match them, would halt a perfect run at none done.
 * Only the form refuses one. In a file it may be meant, and has always been run, so there it is a warning.
 */
export function nameProblems({ items }: Task): Problem[] {
  const pattern = items?.renamed_to ?? ''
  const standsForValues =
    PLACEHOLDER.test(pattern) || wordsOf(pattern).filter((word) => VALUE_WORD.test(word)).length > 1
  if (!standsForValues) return []
  const message = `is a regular expression, so only a name that holds the very text “${clip(pattern, 80)}” would count. ${USE_FIELDS}: in New run, “Read documents”. If you do mean that text, put ( ) around it, and \\ before any { or <`
  return [{ key: 'items.renamed_to', message }]
}

/** A name that says nothing, and that would still finish an item. */
export function idleNameOf({ items }: Task): string | undefined {
  if (!items || items.fields) return undefined
  const extension = kindsIn(items.files)?.extensions[0] ?? /\.(\w+)$/.exec(items.files)?.[1] ?? 'jpg'
  const name = `untitled1.${extension}`
  const pattern = items.renamed_to && namePattern(items.renamed_to)
  const passes = () => !pattern || fitsName(pattern, name)
  return within(MAX_NAMING_MS, passes, () => false) ? name : undefined
}

export function nameWarnings(task: Task): string[] {
  const pattern = task.items?.renamed_to ?? ''
  const words = wordsOf(pattern)
  if (PLACEHOLDER.test(pattern) || words.length > 2 || words.some((word) => VALUE_WORD.test(word)))
    return [`Only a name that holds the very text “${clip(pattern, 80)}” counts as done. ${USE_FIELDS}.`]
  const asks = ASKS_FOR_NAMES.test(task.prompt) && !task.done_when.some(({ command }) => command)
  const name = asks && idleNameOf(task)
  return name ? [`The new names are not checked: any name counts, even ${name}. ${USE_FIELDS}.`] : []
}
