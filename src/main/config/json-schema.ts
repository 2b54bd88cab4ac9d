import type { Ajv, ErrorObject, Options, ValidateFunction } from 'ajv'
import type { FormatsPlugin } from 'ajv-formats'
import { isRecord } from '../../shared/task/schema-parts.ts'
import { messageOf, Refusal } from '../../shared/text/errors.ts'
import { clip, formatDuration } from '../../shared/text/format.ts'
import { SECOND } from '../../shared/text/units.ts'
import { onDemand } from '../on-demand.ts'
import { within } from '../workspace/time-limit.ts'
import { openYamlFile } from './yaml-file.ts'

const draft07 = onDemand<typeof Ajv>('ajv')
const draft2019 = onDemand<typeof Ajv>('ajv/dist/2019.js')
const draft2020 = onDemand<typeof Ajv>('ajv/dist/2020.js')
const addFormats = onDemand<FormatsPlugin>('ajv-formats')

const MAX_PROBLEM_LENGTH = 300
const MAX_CHECK_MS = 3 * SECOND
const TOO_SLOW = `the data takes over ${formatDuration(MAX_CHECK_MS)} to check; look in the schema for a pattern that backtracks, such as (a+)+`

/** What is wrong with a value, in words that hold nothing of it; nothing if it and `others` fit. */
export type SchemaCheck = (value: unknown, others?: unknown[]) => string | undefined

/** Many schemas escape more than Unicode mode allows, as in `\d+\-\d+`. */
function lenientPattern(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags)
  } catch {
    return new RegExp(pattern)
  }
}

const OPTIONS: Options = {
  strict: false,
  logger: false,
  ownProperties: true,
  // Otherwise 19.99 is no multiple of 0.01.
  multipleOfPrecision: 6,
  code: { regExp: Object.assign(lenientPattern, { code: 'lenientPattern' }) },
}

export function loadJsonSchema(file: string): SchemaCheck {
  // Not through readYamlFile, which drops nulls: here `const: null` means something.
  return checkBySchema(file, openYamlFile(file).data)
}

/** `source` names the schema in a refusal. */
export function checkBySchema(source: string, schema: unknown): SchemaCheck {
  const validate = compile(source, schema)
  const names = new Set(propertyNamesIn(schema))
  const check: SchemaCheck = (value) => {
    try {
      if (validate(value)) return undefined
    } catch (error) {
      if (error instanceof RangeError) return 'the data is nested too deeply to check'
      throw error
    }
    // The errors of an anyOf's branches come before its own.
    const error = validate.errors?.at(-1)
    return error ? describe(error, value, names) : 'the data does not fit the schema'
  }
  return (value, others = []) =>
    within(
      MAX_CHECK_MS,
      () => others.reduce<string | undefined>((problem, other) => problem ?? check(other), check(value)),
      () => TOO_SLOW,
    )
}

function compile(source: string, schema: unknown): ValidateFunction {
  const refusal = (cause: string) =>
    new Refusal(`${source} is not a usable JSON Schema: ${clip(cause, 300)}.`)
  if (!isRecord(schema)) throw refusal('it must be an object, such as {"type": "object"}')
  // An $async validator answers with a promise, which would pass for a yes.
  const { $schema: dialect, $async: _async, ...rest } = schema
  const failures: unknown[] = []
  for (const Draft of draftsFor(dialect)) {
    try {
      return addFormats()(new Draft(OPTIONS)).compile(rest)
    } catch (error) {
      failures.push(error)
    }
  }
  throw refusal(
    failures.length > 0 ? messageOf(failures[0]) : 'its $schema must name draft-07, 2019-09 or 2020-12',
  )
}

function draftsFor(dialect: unknown) {
  const named = typeof dialect === 'string' ? dialect : ''
  if (dialect === undefined || named.includes('json-schema.org/schema')) return [draft2020(), draft07()]
  if (named.includes('2020-12')) return [draft2020()]
  if (named.includes('2019-09')) return [draft2019()]
  // What draft-07 changed from the two before it fails to compile, so it cannot be misread.
  return /draft-0[467]/.test(named) ? [draft07()] : []
}

function propertyNamesIn(schema: unknown): string[] {
  if (Array.isArray(schema)) return schema.flatMap(propertyNamesIn)
  if (!isRecord(schema)) return []
  const own = isRecord(schema.properties) ? Object.keys(schema.properties) : []
  return own.concat(Object.values(schema).flatMap(propertyNamesIn))
}

/** A key that the schema does not name is the data's own text, so it is shown as `*`. */
function describe({ instancePath, message }: ErrorObject, value: unknown, names: Set<string>): string {
  let place = ''
  let current = value
  for (const step of instancePath.split('/').slice(1)) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~')
    if (Array.isArray(current)) {
      place += `[${key}]`
      current = current[Number(key)]
    } else {
      place += `${place && '.'}${names.has(key) ? key : '*'}`
      current = isRecord(current) ? current[key] : undefined
    }
  }
  return clip(`${place || 'the data'} ${message ?? 'does not fit the schema'}`, MAX_PROBLEM_LENGTH)
}
