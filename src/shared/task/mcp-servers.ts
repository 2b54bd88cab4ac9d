// An entry of `mcpServers`, in Nightdesk's words or in those of another client.
import { z } from 'zod'
import { duration } from '../text/units.ts'
import { flag, listOf, namedValues, orNumber, text, mapValues } from './schema-parts.ts'

const toolNames = z.array(text).max(1000, 'can have at most 1,000 entries').optional()

const ownSchema = z.strictObject({
  type: z.enum(['stdio', 'http', 'streamable-http', 'sse']).optional(),
  command: text.optional(),
  args: listOf(orNumber(z.string())),
  env: namedValues,
  cwd: orNumber(text).optional(),
  sandbox: flag.default(true),
  url: text.optional(),
  headers: namedValues,
  timeout: duration.optional(),
  disabled: flag.optional(),
  includeTools: toolNames,
  excludeTools: toolNames,
  /** Kept only to say that it grants nothing. */
  autoApprove: toolNames,
})
export type McpServer = z.output<typeof ownSchema>

const transport = z
  .enum([...ownSchema.shape.type.unwrap().options, 'streamableHttp', 'streamable_http'], {
    error: 'must be stdio, http or sse',
  })
  .optional()
const dropped = z.unknown().optional()

export const OTHER_CLIENTS_KEYS = {
  transport,
  transportType: transport,
  serverUrl: text.optional(),
  httpUrl: text.optional(),
  enabled: flag.optional(),
  disabledTools: toolNames,
  alwaysAllow: toolNames,
  trust: flag.optional(),
  envFile: dropped,
  headersHelper: dropped,
  // A server that does need a sign-in says so, and that is explained then.
  auth: dropped,
  oauth: dropped,
  name: dropped,
  description: dropped,
  version: dropped,
  gallery: dropped,
  dev: dropped,
  watchPaths: dropped,
}
const REFUSED = {
  envFile: 'is not read; list the variables under env, with each secret as ${VARIABLE}',
  headersHelper: 'is not run; list the headers under headers, with each secret as ${VARIABLE}',
}

const TIMEOUT_HELP = 'must be a time such as 90s, or a number above 0'
const writtenSchema = ownSchema.extend({
  ...OTHER_CLIENTS_KEYS,
  type: transport,
  timeout: z.union([duration, z.number().min(1, TIMEOUT_HELP)], TIMEOUT_HELP).optional(),
})
type Written = z.output<typeof writtenSchema>

const urlOf = ({ httpUrl, url, serverUrl }: Written) => httpUrl ?? url ?? serverUrl
const isOff = ({ disabled, enabled }: Written) => disabled === true || enabled === false

/** Cline counts seconds, up to an hour. Claude Code and Gemini CLI count milliseconds. */
const withUnit = (timeout: number) => `${timeout}${timeout > 3600 || timeout % 1000 === 0 ? 'ms' : 's'}`

const respelled = (value: string) =>
  value.replace(/\$\{env:(\w+)\}/g, '${$1}').replaceAll('${userHome}', '${HOME}')

/** Gemini CLI needs no braces. Only a whole value is read so, since a password may hold a `$`. */
const respelledValues = (values: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      respelled(value).replace(/^(Bearer )?\$([A-Z][A-Z\d]*(?:_[A-Z\d]+)+)$/, '$1${$2}'),
    ]),
  )

function inOwnWords(written: Written): z.input<typeof ownSchema> {
  const { command, args, cwd, timeout, excludeTools = [], disabledTools = [] } = written
  const type = written.httpUrl ? 'http' : (written.type ?? written.transportType ?? written.transport)
  // Cursor takes a whole command line in `command`.
  const isLine = args.length === 0 && /^[\w.-]+ [^'"\\]+$/.test(command ?? '')
  const [program, ...words] = command ? (isLine ? command.trim().split(/ +/) : [command, ...args]) : []
  const url = urlOf(written)
  const excluded = [...excludeTools, ...disabledTools]
  const approved = written.trust ? ['*'] : [...(written.autoApprove ?? []), ...(written.alwaysAllow ?? [])]
  const own = {
    type: type === 'streamableHttp' || type === 'streamable_http' ? ('http' as const) : type,
    command: program && respelled(program),
    args: words.map(respelled),
    env: respelledValues(written.env),
    cwd: cwd && respelled(cwd),
    sandbox: written.sandbox,
    url: url && respelled(url),
    headers: respelledValues(written.headers),
    timeout: typeof timeout === 'number' ? withUnit(timeout) : timeout,
    disabled: isOff(written) || undefined,
    includeTools: written.includeTools,
    excludeTools: excluded.length > 0 ? excluded : undefined,
    autoApprove: approved.length > 0 ? approved : undefined,
  }
  return Object.fromEntries(Object.entries(own).filter(([, value]) => value !== undefined))
}

export const mcpServerSchema = writtenSchema
  .refine((written) => !written.command !== !urlOf(written), 'needs either command or url, and not both')
  .superRefine((written, context) => {
    for (const key of ['envFile', 'headersHelper'] as const)
      if (written[key] && !isOff(written))
        context.addIssue({ code: 'custom', path: [key], message: REFUSED[key] })
  })
  .transform(inOwnWords)
  .pipe(ownSchema)

/** Replaces each text that may hold a `${VARIABLE}`. `before` is its name, or the argument before it. */
export function withTexts(server: McpServer, change: (value: string, before: string) => string): McpServer {
  const { command, args, cwd, url } = server
  return {
    ...server,
    ...(command && { command: change(command, '') }),
    ...(cwd && { cwd: change(cwd, '') }),
    ...(url && { url: change(url, '') }),
    args: args.map((word, place) => change(word, args[place - 1] ?? '')),
    env: mapValues(server.env, change),
    headers: mapValues(server.headers, change),
  }
}

export const inFolder = (server: McpServer, folder: string): McpServer =>
  withTexts(server, (value) => value.replaceAll('${workspaceFolder}', () => folder))

/** The servers that a run of the task starts. */
export function serversOf(task: { folder: string; mcpServers: Record<string, McpServer> }) {
  return Object.entries(task.mcpServers)
    .filter(([, { disabled }]) => !disabled)
    .map(([name, server]) => ({ name, ...inFolder(server, task.folder) }))
}
