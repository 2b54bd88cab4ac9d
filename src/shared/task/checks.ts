// How a task says what "done" means.
import { z } from 'zod'
import { LEAVES_FOLDER, clashesAmong, fieldKeys } from './fields.ts'
import { flag, listOf, orNumber, text } from './schema-parts.ts'
import { formatList } from '../text/format.ts'
import { atMost, count } from '../text/units.ts'

export const MAX_ITEMS = 100_000
export const STEPS_PER_ITEM = 20
/** How many items the console offers to try before the rest. */
export const FIRST_ITEMS = 5
const MAX_PARALLEL = 64

const glob = orNumber(text)
const PLACEHOLDER = /\{(\w*)\}/g
const PLACEHOLDERS = ['stem', 'name', 'ext', 'dir', 'path']

/** Unicode mode gives `\p{L}`, but rejects escapes such as `\_` that people write. */
export function namePattern(source: string): RegExp | undefined {
  for (const flags of ['u', '']) {
    try {
      return new RegExp(source.normalize(), flags)
    } catch {
      continue
    }
  }
  return undefined
}

export const fitsName = (pattern: RegExp, path: string): boolean =>
  pattern.test(nameOf(path)) || pattern.test(path)

function isTemplate(template: string): boolean {
  const used = [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => name)
  return used.length > 0 && used.every((name) => PLACEHOLDERS.includes(name))
}

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1)
export const stemOf = (path: string): string => nameOf(path).replace(/(?<=.)\.[^.]*$/, '')

/** Where `produces` says that an item's output goes. */
export function outputOf(template: string, path: string): string {
  const [name, stem] = [nameOf(path), stemOf(path)]
  const parts: Record<string, string> = {
    path,
    name,
    stem,
    ext: name.slice(stem.length + 1),
    dir: path.slice(0, -name.length),
  }
  return template
    .replaceAll('\\', '/')
    .replace(PLACEHOLDER, (_whole, key: string) => parts[key] ?? '')
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/')
    .normalize()
}

const share = z
  .string()
  .trim()
  .regex(/^(100|\d{1,2}(\.\d+)?)\s*%$/)

const itemKeys = z.strictObject({
  files: glob,
  renamed_to: text.refine(namePattern, 'must be a regular expression; check its ( ) and [ ]').optional(),
  produces: text
    .refine(
      isTemplate,
      `must be a path with one of {${PLACEHOLDERS.join('}, {')}} in it, such as out/{stem}.json`,
    )
    .refine((path) => !LEAVES_FOLDER.test(path), 'must be relative to the folder, and inside it')
    .optional(),
  ...fieldKeys,
  max_unknown: z.union([share, count(0)], 'must be a count, or a share such as 10%').default('10%'),
  only_new: flag.optional(),
  separately: flag.default(false),
  parallel: atMost(MAX_PARALLEL).default(4),
})

export const itemsSchema = itemKeys
  .superRefine((keys, context) => {
    for (const [key, message] of clashesAmong(keys))
      context.addIssue({ code: 'custom', path: [key], message })
  })
  .transform((keys) => ({ ...keys, only_new: keys.only_new ?? keys.fields !== undefined }))
export type ItemRules = z.output<typeof itemsSchema>

/** However a disk spells it. */
export const isTableOf = ({ table }: ItemRules, path: string): boolean =>
  table?.normalize().toLowerCase() === path.normalize().toLowerCase()

export function mostUnknown({ max_unknown: most }: ItemRules, total: number): number {
  // Rounded first, so that binary fractions cannot tip 7% of 100 over to 8.
  return typeof most === 'number' ? most : Math.ceil(Number(((parseFloat(most) * total) / 100).toFixed(6)))
}

export const checkFields = {
  // YAML reads the commands `true` and `false` as flags.
  command: z
    .preprocess((value: string | boolean) => (typeof value === 'boolean' ? String(value) : value), text)
    .optional(),
  files: glob.optional(),
  count: count(0).optional(),
  schema: text.optional(),
  unchanged: glob.optional(),
}

export const checkSchema = z
  .strictObject({
    ...checkFields,
    columns: listOf(orNumber(text)).unwrap().optional(),
    add_tests: flag.optional(),
  })
  .refine(
    ({ command, files, unchanged }) =>
      [command, files, unchanged].filter((field) => field !== undefined).length === 1,
    'must have exactly one of command, files and unchanged; start each check with its own "- "',
  )
  .refine(
    (check) => check.files !== undefined || (check.count === undefined && check.schema === undefined),
    'can have count and schema only with files',
  )
  .refine((check) => check.files !== undefined || !check.columns, 'can have columns only with files')
  .refine((check) => check.command !== undefined || !check.add_tests, 'can have add_tests only with command')
export type Check = z.output<typeof checkSchema>

export const checkResultSchema = z.object({
  /** What has to be true, as a sentence without its full stop. */
  title: z.string(),
  ok: z.boolean(),
  /** What was found; for a command, its output. */
  detail: z.string(),
})
export type CheckResult = z.output<typeof checkResultSchema>

export function describeCheck({ command, files, count: wanted, schema, columns, unchanged }: Check): string {
  if (command) return `\`${command}\` passes`
  if (unchanged) return `${unchanged} is unchanged`
  const written = `The run wrote ${wanted ?? 'at least one'} of ${files}`
  const fitting = schema ? `, each fitting ${nameOf(schema)}` : ''
  return written + fitting + (columns?.length ? `, with records that all have ${formatList(columns)}` : '')
}

export function describeItems({ files, renamed_to: renamedTo, produces, fields }: ItemRules): string {
  if (fields)
    return `Each of ${files} has its ${formatList(Object.keys(fields))} recorded, or is reported unknown`
  const goals = [renamedTo && `is renamed to match ${renamedTo}`, produces && `produces ${produces}`]
  return `Each of ${files} ${goals.filter(Boolean).join(' and ') || 'is changed'}, or is reported unknown`
}
