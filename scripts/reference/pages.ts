// The reference pages. What stands between <!-- generated: NAME --> and <!-- end --> comes from the code.
import { readFileSync, readdirSync } from 'node:fs'
import { Command } from 'commander'
import { format } from 'oxfmt'
import { z } from 'zod'
import { addCommands } from '../../src/main/cli/all-commands.ts'
import { packagePath } from '../../src/main/package-paths.ts'
import { BUILT_IN_TOOLS } from '../../src/main/tools/built-in.ts'
import { REASONS, standingAfter } from '../../src/shared/log/endings.ts'
import { suiteSchema } from '../../src/shared/task/evals.ts'
import { settingsSchema } from '../../src/shared/task/settings.ts'
import { taskSchema } from '../../src/shared/task/task.ts'
import { DESCRIPTIONS } from '../task-schema/descriptions.ts'
import { ENDINGS, SETTINGS_KEYS, SUITE_KEYS } from './descriptions.ts'

const code = (text: string): string => `\`${text}\``

/** Globs, paths, variables and names with an underscore are set as code, so that Markdown leaves them alone. */
const prose = (text: string): string =>
  text.includes('`')
    ? text
    : text.replace(/'[^' ]+( [*\d])+'|\w+\(.+?\)|\{\w+: .+?\}|\S*[*_{~][^\s,]*?(?=[.,;:]?(\s|$))/g, code)

function table(head: string[], rows: string[][]): string {
  const lines = [head, head.map(() => '---'), ...rows]
  return lines
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n')
}

/** The object that a value holds, through its default, a preprocessor or transform, a choice, a list or a map. */
function objectIn(schema: z.core.$ZodType): z.ZodObject | undefined {
  if (schema instanceof z.ZodObject) return schema
  if (schema instanceof z.ZodPipe) return objectIn(schema.out) ?? objectIn(schema.in)
  if (schema instanceof z.ZodUnion) return schema.options.map(objectIn).find(Boolean)
  if (schema instanceof z.ZodArray) return objectIn(schema.element)
  if (schema instanceof z.ZodRecord) return objectIn(schema.valueType)
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)
    return objectIn(schema.unwrap())
  return undefined
}

function defaultOf(schema: z.core.$ZodType): string {
  const { success, data } = z.safeParse(schema, undefined)
  if (!success) return 'required'
  if (typeof data === 'number') return code(data.toLocaleString('en'))
  return typeof data === 'string' || typeof data === 'boolean' ? code(String(data)) : ''
}

function boundsOf(schema: z.core.$ZodType): string {
  const json = z.toJSONSchema(schema, { io: 'input' })
  const { enum: choices, minimum = 0 } = z
    .object({ enum: z.array(z.string()).optional(), minimum: z.number().optional() })
    .parse(json.items ?? json)
  if (choices && choices.length < REASONS.length) return ` It takes ${choices.map(code).join(', ')}.`
  return minimum > 1 ? ` At least ${minimum.toLocaleString('en')}.` : ''
}

/** A key that is described as null is listed elsewhere, and so is what it holds. */
function keyRows(schema: z.core.$ZodType, texts: Record<string, string | null>, parent = ''): string[][] {
  return Object.entries<z.core.$ZodType>(objectIn(schema)?.shape ?? {}).flatMap(([key, value]) => {
    const name = parent + key
    const text = texts[name]
    if (text === undefined) throw new Error(`Describe the key ${name} in a descriptions.ts under scripts/.`)
    if (text === null) return []
    return [
      [code(name), defaultOf(value), prose(text) + boundsOf(value)],
      ...keyRows(value, texts, `${name}.`),
    ]
  })
}

const keys = (schema: z.ZodType, texts: Record<string, string | null>): string =>
  table(['Key', 'Default', 'Meaning'], keyRows(schema, texts))

function commandLines(command: Command, parent = ''): string[] {
  const name = parent + command.name()
  const args = command.registeredArguments.map((arg) =>
    arg.required ? `<${arg.name()}>` : `[${arg.name()}]`,
  )
  const options = command.options.map(({ flags, description, mandatory, defaultValue }) => {
    const fallback = defaultValue === undefined ? '' : ` (default: ${defaultValue})`
    return `  - ${code(flags)}${mandatory ? ' (required)' : ''}: ${prose(description)}${fallback}`
  })
  return [
    `- ${code([name, ...args].join(' '))}: ${prose(command.description() || `${command.summary()}.`)}`,
    ...options,
    ...command.commands.flatMap((inner) => commandLines(inner, `${name} `)),
  ]
}

function commands(): string {
  const program = new Command()
  addCommands(program)
  return [...Map.groupBy(program.commands, (command) => command.helpGroup())]
    .map(([group, all]) => [`## ${group.replace(/:$/, '')}\n`, ...all.flatMap((one) => commandLines(one))])
    .map((lines) => lines.join('\n'))
    .join('\n\n')
}

/** A record still holds what it was defined with. A description that depends on the task is a function. */
const definition = z.object({ input: z.instanceof(z.ZodObject), description: z.unknown() })

function tools(): string {
  const rows = BUILT_IN_TOOLS.map((tool) => {
    const { input, description } = definition.parse(tool)
    const text =
      typeof description === 'string'
        ? description
        : `It may ${[tool.doingUnasked, tool.doing].filter(Boolean).join(', or ')}.`
    return [code(`${tool.name}(${Object.keys(input.shape).join(', ')})`), tool.byDefault, prose(text)]
  })
  return table(['Tool', 'Default', 'Does'], rows)
}

function endings(): string {
  const rows = REASONS.map((reason) => [code(reason), standingAfter(reason), ENDINGS[reason]])
  return table(['Reason', 'Shown as', 'When'], rows)
}

const BLOCKS: Record<string, () => string> = {
  task: () => keys(taskSchema, DESCRIPTIONS),
  settings: () => keys(settingsSchema, SETTINGS_KEYS),
  suite: () => keys(suiteSchema, SUITE_KEYS),
  commands,
  tools,
  endings,
}

const FOLDER = packagePath('docs', 'reference')
export const REFERENCE_PAGES = readdirSync(FOLDER).map((name) => packagePath('docs', 'reference', name))

export async function freshPage(file: string): Promise<string> {
  const text = readFileSync(file, 'utf8').replace(
    /<!-- generated: (\w+) -->[^]*?<!-- end -->/g,
    (_, name: string) => {
      const block = BLOCKS[name]
      if (!block) throw new Error(`${file} asks for "${name}", which nothing generates.`)
      return `<!-- generated: ${name} -->\n\n${block()}\n\n<!-- end -->`
    },
  )
  // Code blocks are left as they are: the formatter's own check sees to those.
  return (await format(file, text, { embeddedLanguageFormatting: 'off' })).code
}
