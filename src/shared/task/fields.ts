// The values that a task asks for from each item, and where they go.
import { z } from 'zod'
import { formatList } from '../text/format.ts'
import { flag, orNumber, text, oneOf } from './schema-parts.ts'

export const FIELD_KINDS = ['text', 'date', 'money', 'number'] as const
export type FieldKind = (typeof FIELD_KINDS)[number]

/** The heading of the table's column for an item's present path. */
export const FILE_HEADING = 'file'
const MAX_FIELDS = 50
const FIELD_NAME = /^[\p{L}\p{N}][^{}=\p{C}]{0,63}$/u
export const FIELD_PLACEHOLDER = /\{([^{}]*)\}/g

/** What a field and a table's heading for it have in common. */
export const foldedHeading = (heading: string): string =>
  heading
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}%#]/gu, '')

function problemWithNames(names: string[]): string | undefined {
  if (names.length === 0 || names.length > MAX_FIELDS) return `must have from 1 to ${MAX_FIELDS} fields`
  const odd = names.find((name) => !FIELD_NAME.test(name))
  if (odd !== undefined)
    return `has "${odd}", but a field's name begins with a letter or a digit, has no { } or =, and is at most 64 characters`
  const alike = Map.groupBy(names, foldedHeading)
  if (alike.has(FILE_HEADING))
    return `cannot have a field called ${FILE_HEADING}, which is the heading for each item's path`
  const twins = [...alike.values()].find((group) => group.length > 1)
  return twins && `has ${formatList(twins)}, which would share one heading`
}

export const fieldsSchema = z
  .record(
    z.string(),
    oneOf(FIELD_KINDS),
    'must give each field its kind, as in {supplier: text, total: money}',
  )
  .superRefine((fields, context) => {
    const message = problemWithNames(Object.keys(fields))
    if (message) context.addIssue({ code: 'custom', message })
  })
export type Fields = z.output<typeof fieldsSchema>

/** By field, as they are written: a date as 2026-03-04, money with two decimals. */
export const valuesSchema = z.record(z.string(), z.string())
export type Values = z.output<typeof valuesSchema>

export const LEAVES_FOLDER = /^([/\\~]|[a-z]:)|(^|[/\\])\.\.[/\\]/i

/** The keys of `items` that make a job one of fields. */
export const fieldKeys = {
  fields: fieldsSchema.optional(),
  rename: z
    .string('must be text in quotes, such as "{supplier}_{date}"')
    .regex(/^[^/\\]*$/, 'is a name with no / in it: a file keeps its folder')
    .optional(),
  table: text
    .regex(/\.(csv|tsv|xlsx|xlsm)$/i, 'must end in .csv, .tsv, .xlsx or .xlsm')
    .refine((path) => !LEAVES_FOLDER.test(path), 'must be relative to the folder, and inside it')
    .overwrite((path) => path.replaceAll('\\', '/').replace(/(?<=^|\/)\.?\/+/g, ''))
    .optional(),
  second_reader: z
    .union(
      [flag, z.strictObject({ provider: orNumber(text).optional(), model: text.optional() })],
      'must be true, false, or a provider and a model',
    )
    .default(false),
}

type Keys = z.output<z.ZodObject<typeof fieldKeys>> & { renamed_to?: string; produces?: string }

/** What is wrong with the keys of `items` taken together, by key. */
export function clashesAmong(keys: Keys): [key: string, message: string][] {
  const { fields, rename } = keys
  const given = (...names: (keyof Keys)[]) => names.filter((name) => keys[name])
  if (!fields) return given('rename', 'table', 'second_reader').map((key) => [key, 'needs items.fields'])
  const clashes = given('renamed_to', 'produces').map((key): [string, string] => [
    key,
    'cannot go with items.fields; use items.rename and items.table',
  ])
  if (rename === undefined) return clashes
  const used = [...rename.matchAll(FIELD_PLACEHOLDER)].map(([, name = '']) => name)
  const stray = used.find((name) => !Object.hasOwn(fields, name))
  const choice = `{${Object.keys(fields).join('}, {')}}`
  if (stray !== undefined) clashes.push(['rename', `has {${stray}}, which is no field; use ${choice}`])
  else if (/[{}]/.test(rename.replace(FIELD_PLACEHOLDER, '')))
    clashes.push(['rename', 'has a { or a } without its partner'])
  else if (used.length === 0) clashes.push(['rename', `must have at least one of ${choice} in it`])
  return clashes
}
