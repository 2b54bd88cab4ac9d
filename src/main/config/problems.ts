import { closest, distance } from 'fastest-levenshtein'
import { z } from 'zod'
import type { Problem } from '../../shared/api/tasks.ts'
import { isRecord, mapValues } from '../../shared/task/schema-parts.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { clip, showInvisible } from '../../shared/text/format.ts'
import { issueInWords } from '../../shared/text/issues.ts'

const MAX_PROBLEMS_SHOWN = 10
const MAX_UNKNOWN_KEYS = 100
const MAX_KEY_LENGTH = 80

type Checked<Value> = { value: Value } | { problems: Problem[] }

/** Parses what a person wrote. A key with nothing after it stands for its default. */
export function check<Schema extends z.ZodType>(schema: Schema, data: unknown): Checked<z.output<Schema>> {
  const parsed = schema.safeParse(withoutNulls(data), { reportInput: true })
  return parsed.success ? { value: parsed.data } : { problems: problemsOf(parsed.error, schema) }
}

/** An empty key stays, as undefined, so that a misspelt one is still noticed. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((entry) => entry !== null).map(withoutNulls)
  if (!isRecord(value)) return value ?? undefined
  return mapValues(value, withoutNulls)
}

/** Where no choice of a union fits, a misspelt key in one of them may be why. */
function withStrayKeys(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  const inner = issue.code === 'invalid_union' ? issue.errors.flat() : []
  const strays = inner.filter(({ code }) => code === 'unrecognized_keys')
  return [...strays.map((stray) => ({ ...stray, path: [...issue.path, ...stray.path] })), issue]
}

/** An unknown key comes with the key that was probably meant. */
function problemsOf(error: z.ZodError, schema: z.ZodType): Problem[] {
  const unknown: Problem[] = []
  const others: Problem[] = []
  for (const issue of error.issues.flatMap(withStrayKeys)) {
    const path = issue.path.map(String)
    if (issue.code === 'unrecognized_keys') {
      for (const key of issue.keys.slice(0, MAX_UNKNOWN_KEYS)) {
        const { words, meant } = hint(key, path, schema)
        const stray = { path: [...path, key], meant }
        unknown.push({ key: stray.path.join('.'), message: `is not a known key${words}`, stray })
      }
    } else {
      const isMissing = issue.code === 'invalid_type' && 'input' in issue && issue.input === undefined
      const message = isMissing ? 'is required; give it a value' : issueInWords(issue)
      others.push({ key: path.join('.'), message })
    }
  }
  // A misspelt key is often why another is missing, so it comes first.
  return [...unknown, ...others]
}

function hint(key: string, path: string[], schema: z.ZodType): { words: string; meant?: string[] } {
  const known = keysAt(schema, path)
  if (known.length === 0) return { words: '; remove it' }
  const typed = key.slice(0, MAX_KEY_LENGTH).toLowerCase()
  const section = known.find((name) => keysAt(schema, [...path, name]).includes(typed))
  if (section)
    return {
      words: `; did you mean ${section}.${typed}? Indent it under "${section}:"`,
      meant: [...path, section, typed],
    }
  if (path.length > 0 && keysAt(schema, []).includes(typed))
    return { words: ' here; remove its indentation', meant: [typed] }
  const nearest = closest(typed, known)
  const guess = distance(typed, nearest) <= 2 ? nearest : known.find((name) => typed.includes(name))
  return guess
    ? { words: `; did you mean ${guess}?`, meant: [...path, guess] }
    : { words: `; the keys here are ${known.join(', ')}` }
}

function keysAt(schema: unknown, path: string[]): string[] {
  const [key, ...rest] = path
  if (schema instanceof z.ZodObject)
    return key === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[key], rest)
  if (schema instanceof z.ZodPipe) return [...keysAt(schema.in, path), ...keysAt(schema.out, path)]
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => keysAt(option, path))
  if (schema instanceof z.ZodArray) return key === undefined ? [] : keysAt(schema.element, rest)
  if (schema instanceof z.ZodRecord) return key === undefined ? [] : keysAt(schema.valueType, rest)
  const isWrapper =
    schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault
  return isWrapper ? keysAt(schema.unwrap(), path) : []
}

/** One refusal for all of a file's problems, one a line. */
export function refusalOf(
  file: string,
  problems: Problem[],
  lineOf?: (key: string) => number | undefined,
): Refusal {
  const lines = problems.slice(0, MAX_PROBLEMS_SHOWN).map(({ key, message }) => {
    const line = lineOf?.(key)
    const subject = key === '' ? 'the file' : clip(showInvisible(key), MAX_KEY_LENGTH)
    return `${file}${line === undefined ? '' : `, line ${line}`}: ${subject} ${clip(message, 600)}`
  })
  if (problems.length > lines.length) lines.push(`and ${problems.length - lines.length} more`)
  return new Refusal(lines.join('\n'))
}
