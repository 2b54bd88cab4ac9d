// A recorded task, rewritten to stand in another place with its own copy of the folder.
import { copyFileSync, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { isDeepStrictEqual } from 'node:util'
import path from 'node:path'
import { programToolsOf } from '../../shared/log/program.ts'
import type { RunState } from '../../shared/log/state.ts'
import { isRecord, mapStrings } from '../../shared/task/schema-parts.ts'
import {
  SCRIPT_PREFIX,
  type Task,
  isScripted,
  limitsOf,
  scriptFileOf,
  taskSchema,
} from '../../shared/task/task.ts'
import { SECOND } from '../../shared/text/units.ts'
import { secretsOf } from '../config/variables.ts'
import { escapeGlob } from '../guards/glob.ts'
import { countMarkers, createRedactor } from '../redaction/redactor.ts'
import { spellingsOf } from '../workspace/resolve-glob.ts'
import { holds } from '../workspace/files.ts'
import { decodeText } from '../workspace/text.ts'

export const CASE_FOLDER = 'folder'
const QUOTED_RELATIVE_PATH = /(?<=['"`])\.\.?\/[^'"`\n]+(?=['"`])/g

/** A module and the files that it names by relative path. */
function withImports(script: string): string[] {
  const files = new Set([script])
  for (const file of files) {
    if (!/\.m?js$/.test(file)) continue
    for (const [written] of readFileSync(file, 'utf8').matchAll(QUOTED_RELATIVE_PATH)) {
      const named = path.resolve(path.dirname(file), written)
      if (statSync(named, { throwIfNoEntry: false })?.isFile()) files.add(named)
    }
  }
  return [...files]
}

const inFolder = (folder: string, command: string): string =>
  process.platform === 'win32'
    ? `cd /d "${folder}" && ${command}`
    : `cd '${folder.replaceAll("'", String.raw`'\''`)}' || exit 1; ${command}`

/** Copies its script and schemas. Returns what its file should hold, and what the operator should know. */
export async function portableTask(
  state: RunState,
  destination: string,
): Promise<{ draft: unknown; notes: string[] }> {
  const { task, taskFile } = state.start
  const redactor = createRedactor({ secrets: secretsOf(task), personal: [] })
  const notes = new Set<string>()
  for (const tool of programToolsOf(state.start))
    notes.add(`The case lacks the tool ${tool}, which only its program has. Take out any rule that names it.`)
  const brought = new Map<string, string>()
  const governing = [taskFile]

  async function bring(file: string, into: string): Promise<string> {
    governing.push(file)
    const known = brought.get(file)
    if (known) return known
    const leave = (why: string): string => {
      notes.add(`${file} was not copied, because ${why}. The task names it where it was.`)
      return file
    }
    if (!existsSync(file)) return leave('it is no longer there')
    const files = withImports(file).map((source) => ({
      source,
      name: path.relative(path.dirname(file), source),
    }))
    for (const { source, name } of files) {
      if (!holds(path.dirname(file), source)) return leave(`it needs ${source}`)
      const bytes = readFileSync(source)
      const text = decodeText(bytes)?.text ?? bytes.toString()
      if ((await redactor.redact(text)) !== text) return leave(`${name} holds a secret`)
    }
    for (const { source, name } of files) {
      const copy = path.join(destination, into, name)
      mkdirSync(path.dirname(copy), { recursive: true })
      copyFileSync(source, copy)
    }
    const place = `${into}/${path.basename(file)}`
    brought.set(file, place)
    return place
  }

  const { schedule: _schedule, version: _version, ...kept } = structuredClone(task)
  if (isScripted(task)) kept.model = SCRIPT_PREFIX + (await bring(scriptFileOf(task), 'script'))
  for (const [index, entry] of [...kept.network, ...kept.done_when].entries())
    entry.schema &&= await bring(entry.schema, `schema-${index + 1}`)
  askForSecrets(kept, notes)
  if (task.network.length + task.commands.hosts.length > 0 || Object.keys(task.mcpServers).length > 0)
    notes.add("Trials use the task's real hosts and MCP servers. Faults in the suite can stand in for them.")
  if (task.hooks.before_tool.length > 0)
    notes.add(`Its before_tool hooks still run from ${path.dirname(taskFile)}.`)

  const { model, hooks, ...rest } = kept
  const own = {
    folder: CASE_FOLDER,
    limits: lastLimitsOf(state),
    staged: false,
    notify: {},
    // They were protected for what they are, and their copies in the folder would not be.
    protect: [
      ...task.protect,
      ...governing.flatMap((file) => spellingsOf(task.folder, file)).map(escapeGlob),
    ],
  }
  const moved = await mapStrings({ ...rest, ...own }, (text) => redactor.redact(madeRelative(state, text)))
  const guards = hooks.before_tool.map((hook) => redactor.redact(inFolder(path.dirname(taskFile), hook)))
  const draft = {
    ...(isRecord(moved) && moved),
    model,
    hooks: { before_tool: await Promise.all(guards), on_stop: [] },
  }
  if (countMarkers(JSON.stringify(draft)) > 0)
    notes.add('task.yaml has [REDACTED] marks where the task held a secret or personal data.')
  const defaults: Record<string, unknown> = taskSchema.parse({ folder: '.', prompt: '.' })
  // The model is kept even if it is the default, since a later default would change what is measured.
  const written = Object.entries(draft).filter(
    ([key, value]) => key === 'model' || !isDeepStrictEqual(value, defaults[key]),
  )
  return { draft: Object.fromEntries(written), notes: [...notes] }
}

/** A run that was resumed with higher limits needed them, and so will its trials. */
function lastLimitsOf({ start, limits, ledger, fork }: RunState): Task['limits'] {
  const written = start.task.limits
  const first = limitsOf(written, ledger?.rules.separately ? ledger.byName.size : 0)
  return {
    ...written,
    usd: limits.usd,
    tokens: limits.tokens,
    ...(limits.steps - (fork?.atStep ?? 0) !== first.steps && { steps: limits.steps }),
    ...(limits.timeMs !== first.timeMs && { time: `${Math.ceil(limits.timeMs / SECOND)}s` }),
  }
}

/** A rule that named the old folder in full would match nothing in the new one. */
function madeRelative({ start, fork }: RunState, text: string): string {
  return [start.task.folder, ...(fork ? [fork.folder] : [])]
    .flatMap((folder) => [folder, folder.replace(homedir() + path.sep, `~${path.sep}`)])
    .reduce(
      (changed, folder) => (changed === folder ? '.' : changed.replaceAll(folder + path.sep, `.${path.sep}`)),
      text,
    )
}

/** A credential that stood in the task file is masked in the log. A variable takes its place. */
function askForSecrets(
  { network, mcpServers, commands }: Pick<Task, 'network' | 'mcpServers' | 'commands'>,
  notes: Set<string>,
): void {
  const lists = [
    { owner: 'commands', values: commands.env },
    ...network.map(({ url, headers }) => ({ owner: URL.parse(url)?.hostname ?? url, values: headers })),
    ...Object.entries(mcpServers).flatMap(([owner, { env, headers }]) =>
      [env, headers].map((values) => ({ owner, values })),
    ),
  ]
  for (const { owner, values } of lists) {
    for (const name of Object.keys(values).filter((key) => countMarkers(values[key] ?? '') > 0)) {
      const variable = `EVAL_${owner}_${name}`.toUpperCase().replace(/\W+/g, '_')
      values[name] = `\${${variable}}`
      notes.add(`Set ${variable} to the whole value of ${name} for ${owner}. It was not saved.`)
    }
  }
}
