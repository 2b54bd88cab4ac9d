// Pieces that the schemas of task files and settings share.
import { z } from 'zod'

export const text = z.string({ error: 'must be text' }).regex(/\S/, 'cannot be empty')

/** Text that YAML may have read as a number, such as a folder called 2026 or a port among arguments. */
export function orNumber<Schema extends z.ZodType<string, string>>(schema: Schema) {
  return z.preprocess((value: string | number) => (Number.isInteger(value) ? String(value) : value), schema)
}

/** One entry may be written without its brackets. */
export function listOf<Entry extends z.ZodType>(entry: Entry) {
  const wrap = (value: z.input<Entry> | z.input<Entry>[]) => (Array.isArray(value) ? value : [value])
  return z.preprocess(wrap, z.array(entry).max(1000, 'can have at most 1,000 entries')).default([])
}

export const oneOf = <const Words extends readonly string[]>(words: Words) =>
  z.enum(words, `must be one of ${words.join(', ')}`)

export const webAddress = z.url({ protocol: /^https?$/, error: 'must be an http or https address' })

/** Values may hold `${VARIABLE}`, which is filled in at use and never stored. */
export const namedValues = z.record(z.string(), orNumber(z.string({ error: 'must be text' }))).default({})

const FLAG_WORDS: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
}

export const flag = z.preprocess(
  (value: boolean | string) =>
    typeof value === 'string' ? (FLAG_WORDS[value.trim().toLowerCase()] ?? value) : value,
  z.boolean('must be true or false'),
)

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** Empty for anything else. */
export const asRecord = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {})

export const mapValues = <From, To>(
  record: Record<string, From>,
  change: (value: From, key: string) => To,
): Record<string, To> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]))

export async function mapStrings(
  value: unknown,
  change: (text: string) => Promise<string>,
): Promise<unknown> {
  if (typeof value === 'string') return change(value)
  if (Array.isArray(value)) return Promise.all(value.map((entry) => mapStrings(entry, change)))
  if (!isRecord(value)) return value
  const entries = Object.entries(value).map(async ([key, entry]) => [key, await mapStrings(entry, change)])
  return Object.fromEntries(await Promise.all(entries))
}
