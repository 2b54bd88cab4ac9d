// What zod finds wrong with data, in plain words.
import type { z } from 'zod'
import { clip, formatList, plural, showInvisible } from './format.ts'

type Issue = z.core.$ZodIssue

const MAX_SHOWN = 5
const MAX_KEY_LENGTH = 80
/** How zod's own messages begin. Any other was written for its schema, and stands. */
const STOCK = /^(Invalid |Too (small|big): |Unrecognized keys?: )/
const KINDS: Record<string, string> = {
  object: 'a section of "key: value" lines',
  record: 'a section of "key: value" lines',
  array: 'a list',
  string: 'text',
  int: 'a whole number',
  boolean: 'true or false',
}

const shown = (key: string): string => clip(showInvisible(key), MAX_KEY_LENGTH)

function bounded(side: string, origin: string, bound: number): string {
  if (origin === 'string') return `must have ${side} ${plural(bound, 'character')}`
  return origin === 'array'
    ? `must have ${side} ${plural(bound, 'entry', 'entries')}`
    : `must be ${side} ${bound}`
}

/** It follows the name of the key. */
export function issueInWords(issue: Issue): string {
  if (!STOCK.test(issue.message)) return issue.message
  if (issue.code === 'invalid_type') return `must be ${KINDS[issue.expected] ?? `a ${issue.expected}`}`
  if (issue.code === 'too_small')
    return bounded(issue.inclusive === false ? 'more than' : 'at least', issue.origin, Number(issue.minimum))
  if (issue.code === 'too_big')
    return bounded(issue.inclusive === false ? 'less than' : 'at most', issue.origin, Number(issue.maximum))
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.map(String).join(', ')}`
  if (issue.code === 'unrecognized_keys')
    return `cannot have ${formatList(issue.keys.slice(0, MAX_SHOWN).map(shown))}`
  if (issue.code === 'invalid_key' && issue.issues[0]) return issueInWords(issue.issues[0])
  return 'is not in a form that Nightdesk knows'
}

export function issuesInWords(issues: readonly Issue[]): string {
  const sentences = issues.slice(0, MAX_SHOWN).map((issue) => {
    const words = issueInWords(issue)
    const subject = issue.path.length > 0 ? `"${shown(issue.path.map(String).join('.'))}"` : 'It'
    return /^\p{Lu}.*\.$/su.test(words) ? words : `${subject} ${words}.`
  })
  return sentences.join(' ')
}
