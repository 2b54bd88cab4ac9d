// Any input schema becomes one that the Messages API accepts. It may get looser: the server checks the input.
import { Ajv2020 } from 'ajv/dist/2020.js'
import type { ToolDefinition } from '../../shared/log/messages.ts'
import { isRecord, asRecord, mapValues } from '../../shared/task/schema-parts.ts'

const MAX_SCHEMA_LENGTH = 32_000
const MAX_DEPTH = 40
/** Branches and references followed from the root, which may form a loop. */
const MAX_BRANCHES = 200
const MAX_OUTLINE_DESCRIPTION = 200
const PROPERTY_NAME = /^[\w.-]{1,64}$/

type Json = Record<string, unknown>
interface Fields {
  properties: [string, unknown][]
  required: string[]
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

const ajv = new Ajv2020({ strict: false, logger: false })
const isValid = (schema: unknown) => ajv.validate('https://json-schema.org/draft/2020-12/schema', schema)

/** A copy of bounded depth, without half characters and without the entries that `keeps` turns down. */
function copied(value: unknown, keeps: (key: string, value: unknown) => boolean, depth = 0): unknown {
  if (typeof value === 'string') return value.toWellFormed()
  if (typeof value !== 'object' || value === null) return value
  if (depth > MAX_DEPTH) return {}
  if (Array.isArray(value)) return value.map((item) => copied(item, keeps, depth + 1))
  const entries = Object.entries(value).filter(([key, item]) => keeps(key, item))
  return Object.fromEntries(
    entries.map(([key, item]) => [key.toWellFormed(), copied(item, keeps, depth + 1)]),
  )
}

function target(root: Json, reference: unknown): unknown {
  if (typeof reference !== 'string' || !/^#(?:\/|$)/.test(reference)) return undefined
  return reference
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce<unknown>((node, key) => (Array.isArray(node) ? node[Number(key)] : asRecord(node)[key]), root)
}

/** Offers the fields of every branch, and requires those that every choice requires. */
function fieldsOf(node: unknown, root: Json, seen: Set<unknown>): Fields {
  if (!isRecord(node) || seen.has(node) || seen.size >= MAX_BRANCHES) return { properties: [], required: [] }
  const follow = (branches: unknown[]) => branches.map((branch) => fieldsOf(branch, root, seen))
  seen.add(node)
  const parts = follow([target(root, node.$ref), ...listOf(node.allOf)])
  const choices = follow([...listOf(node.anyOf), ...listOf(node.oneOf)])
  return {
    properties: [
      ...Object.entries(asRecord(node.properties)),
      ...[...parts, ...choices].flatMap(({ properties }) => properties),
    ],
    required: [
      ...listOf(node.required).filter((name) => typeof name === 'string'),
      ...parts.flatMap(({ required }) => required),
      ...(choices[0]?.required ?? []).filter((name) =>
        choices.every(({ required }) => required.includes(name)),
      ),
    ],
  }
}

/** Only a field's type and the start of its description. */
function outline(schema: unknown): Json {
  const { type, description } = asRecord(schema)
  return {
    ...(type !== undefined && isValid({ type }) && { type }),
    ...(typeof description === 'string' && { description: description.slice(0, MAX_OUTLINE_DESCRIPTION) }),
  }
}

const validOrOutline = (schema: unknown) => (isValid(schema) ? schema : outline(schema))

/** llama.cpp refuses the whole request for one pattern that is not anchored at both ends. */
function isPortable(key: string, value: unknown): boolean {
  if (typeof value !== 'string') return true
  return key === 'pattern' ? /^\^.*\$$/s.test(value) : !/^\$(?:schema|id)$/.test(key)
}

export function inputSchemaOf(given: unknown): ToolDefinition['inputSchema'] {
  const root = asRecord(copied(given, isPortable))
  const fields = fieldsOf(root, root, new Set())
  const byName = [...Map.groupBy(fields.properties, ([name]) => name)].map(([name, entries]) => {
    const choices = [...new Map(entries.map(([, schema]) => [JSON.stringify(schema), schema])).values()]
    return [name, choices.length === 1 ? choices[0] : { anyOf: choices }] as const
  })
  const properties = Object.fromEntries(byName.filter(([name]) => PROPERTY_NAME.test(name)))
  const oddFields = Object.fromEntries(byName.filter(([name]) => !PROPERTY_NAME.test(name)))
  const hasOddFields = Object.keys(oddFields).length > 0
  const required = [...new Set(fields.required)].filter((name) => Object.hasOwn(properties, name))
  const basics = {
    ...(required.length > 0 && { required }),
    ...(hasOddFields && { description: `It also takes these fields: ${JSON.stringify(oddFields)}` }),
  }

  const full = {
    ...(typeof root.description === 'string' && { description: root.description }),
    ...basics,
    properties: mapValues(properties, validOrOutline),
    ...(root.additionalProperties !== undefined &&
      !hasOddFields && { additionalProperties: validOrOutline(root.additionalProperties) }),
    ...(isRecord(root.$defs) && { $defs: mapValues(root.$defs, validOrOutline) }),
    ...(isRecord(root.definitions) && { definitions: mapValues(root.definitions, validOrOutline) }),
  }
  const fitting = [full, { ...basics, properties: mapValues(properties, outline) }].find(
    (schema) => JSON.stringify(schema).length <= MAX_SCHEMA_LENGTH,
  ) ?? { properties: {} }
  const resolves = (key: string, value: unknown) =>
    key !== '$ref' || typeof value !== 'string' || target(fitting, value) !== undefined
  // Merging choices nests a field two levels deeper, which must not cut it again.
  return { type: 'object', ...asRecord(copied(fitting, resolves, -2)) }
}
