// The task file's zod schema as JSON Schema. It may accept more than Nightdesk does, and never less.
import { z } from 'zod'
import { taskSchema } from '../../src/shared/task/task.ts'
import { DESCRIPTIONS } from './descriptions.ts'

/** `also` holds a value's other spellings until they are written out. */
type Json = z.core.JSONSchema.BaseSchema & { also?: Json[] }

/** zod describes what a preprocessor puts out, so what else it takes in is found by trying. */
function otherSpellings(schema: z.core.$ZodType, { type }: Json): Json[] {
  const ifTakes = (value: unknown, spelling: Json) => (z.safeParse(schema, value).success ? [spelling] : [])
  if (type === 'boolean') return ifTakes('yes', { type: 'string', pattern: '^\\s*[A-Za-z]{2,5}\\s*$' })
  if (type === 'string') return [...ifTakes(1, { type: 'integer' }), ...ifTakes(true, { type: 'boolean' })]
  return type === 'array' ? [] : ifTakes('5000', { type: 'string', pattern: '\\d' })
}

function override({ zodSchema, jsonSchema }: { zodSchema: z.core.$ZodType; jsonSchema: Json }): void {
  if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue
  if (typeof jsonSchema.default === 'object') delete jsonSchema.default
  // A JSON Schema pattern has no flags, and editors differ on Unicode classes and on addresses.
  if (jsonSchema.pattern !== '\\S') delete jsonSchema.pattern
  delete jsonSchema.allOf
  delete jsonSchema.format
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum
  if (zodSchema instanceof z.ZodPipe && zodSchema.in instanceof z.ZodTransform)
    jsonSchema.also = otherSpellings(zodSchema, jsonSchema)
}

const isSchema = (value: unknown): value is Json => typeof value === 'object' && !Array.isArray(value)

const oneOf = (spellings: Json[]): Json => (spellings.length > 1 ? { anyOf: spellings } : { ...spellings[0] })

/** Every way to write a value. A list's one entry may stand without its brackets. */
function spellingsOf({ also = [], anyOf, ...shape }: Json, path: string[]): Json[] {
  if (anyOf) return anyOf.flatMap((branch) => spellingsOf(branch, path))
  if (isSchema(shape.items)) {
    const entry = spellingsOf(shape.items, path)
    return [{ ...shape, items: oneOf(entry) }, ...entry]
  }
  if (isSchema(shape.additionalProperties))
    shape.additionalProperties = oneOf(spellingsOf(shape.additionalProperties, path))
  shape.properties &&= describedKeys(shape, path)
  return [shape, ...also]
}

/** A key that is not required may stand with nothing after it. */
function describedKeys({ properties = {}, required = [] }: Json, path: string[]): Record<string, Json> {
  const entries = Object.entries(properties).map(([key, property]): [string, Json] => {
    const name = [...path, key].join('.')
    const description = DESCRIPTIONS[name]
    if (!description) throw new Error(`Describe ${name} in scripts/task-schema/descriptions.ts.`)
    const { default: fallback, ...shape } = isSchema(property) ? property : {}
    const spellings = spellingsOf(shape, [...path, key])
    if (!required.includes(key)) spellings.push({ type: 'null' })
    return [key, { description, default: fallback, ...oneOf(spellings) }]
  })
  return Object.fromEntries(entries)
}

export function taskJsonSchema(): Json {
  const generated = z.toJSONSchema(taskSchema, { target: 'draft-7', io: 'input', override })
  return { title: 'Nightdesk task', ...oneOf(spellingsOf(generated, [])) }
}
