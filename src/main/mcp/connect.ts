import type { McpServer } from '../../shared/task/connections.ts'
import type { Preview } from '../../shared/log/events.ts'
import { isRecord } from '../../shared/task/schema-parts.ts'
import { clip } from '../../shared/text/format.ts'
import { SECOND } from '../../shared/text/units.ts'
import { expandVariables } from '../config/variables.ts'
import { ToolFailure, type Tool } from '../engine/tool.ts'
import type { Sandbox } from '../sandbox/types.ts'
import { plainPreview } from '../tools/file-action.ts'
import { httpLink } from './http-link.ts'
import type { Link, OnBreak } from './link.ts'
import { withNames } from './names.ts'
import { outputOf, textOfResult } from './results.ts'
import { inputSchemaOf } from './schemas.ts'
import { Session, type ListedTool } from './session.ts'
import { stdioLink } from './stdio-link.ts'
import { spawnUnsandboxed } from './unsandboxed.ts'

const MIN_START_MS = 10 * SECOND
const MAX_START_MS = 30 * SECOND
const MAX_DESCRIPTION_LENGTH = 4000

interface McpOptions {
  root: string
  /** Called only for a server that runs inside it. */
  sandbox: () => Promise<Sandbox>
  toolTimeMs: number
}

const expanded = (values: Record<string, string>) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expandVariables(value)]))

async function openLink(server: McpServer, { root, sandbox }: McpOptions, onBreak: OnBreak): Promise<Link> {
  if (!server.command) return httpLink(expandVariables(server.url ?? ''), expanded(server.headers), onBreak)
  const argv = [server.command, ...server.args].map((word) => expandVariables(word))
  const env = expanded(server.env)
  if (server.sandbox) return stdioLink(await (await sandbox()).spawn(argv, { env }), onBreak)
  return {
    ...stdioLink(spawnUnsandboxed(argv, root, env), onBreak),
    beyondSandbox: 'runs outside the sandbox',
  }
}

function previewOf({ name, beyondSandbox }: Session, tool: string, input: unknown): Preview {
  const text = [
    `Server: ${name}${beyondSandbox ? `, which ${beyondSandbox}` : ''}`,
    // A name with a line end in it must not pass for the input.
    `Tool: ${JSON.stringify(tool).slice(1, -1)}`,
    `Input: ${JSON.stringify(input, null, 2)}`,
  ].join('\n')
  return plainPreview(`Call ${clip(tool, 80)} on the MCP server ${name}`, text)
}

function toolOf(name: string, session: Session, listed: ListedTool): Tool {
  const description = listed.description.trim() || `${listed.name}, a tool of the MCP server ${session.name}.`
  return {
    definition: {
      name,
      description: description.slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed(),
      inputSchema: inputSchemaOf(listed.inputSchema),
    },
    async prepare(input) {
      if (!isRecord(input)) throw new ToolFailure(`Bad input for ${name}: it must be an object.`)
      return {
        subject: { kind: 'opaque' },
        undo: session.beyondSandbox
          ? { impossible: `This server ${session.beyondSandbox}, so what it does cannot be undone.` }
          : 'by snapshot',
        preview: async () => previewOf(session, listed.name, input),
        async run(context) {
          const result = await session.call(listed.name, input, context)
          if (result.isError) throw new ToolFailure(textOfResult(result))
          return outputOf(result, context.signal)
        },
      }
    },
  }
}

/** Starts every server, or none. A `Refusal` quotes what the server printed, so redact it before showing it. */
export async function connectMcp(
  servers: Record<string, McpServer>,
  options: McpOptions,
): Promise<{ tools: Tool[]; close(): Promise<void> }> {
  const startMs = Math.max(MIN_START_MS, Math.min(options.toolTimeMs, MAX_START_MS))
  const sessions = Object.entries(servers).map(([name, server]) => ({ server, session: new Session(name) }))
  const close = async () => {
    await Promise.all(sessions.map(({ session }) => session.close()))
  }
  const starts = sessions.map(async ({ server, session }) => {
    const tools = await session.start((onBreak) => openLink(server, options, onBreak), startMs)
    return tools.map((listed) => ({ server: session.name, tool: listed.name, session, listed }))
  })
  try {
    const entries = withNames((await Promise.all(starts)).flat())
    return { tools: entries.map(({ name, session, listed }) => toolOf(name, session, listed)), close }
  } catch (error) {
    // The second close is for a server whose process was still being made during the first.
    await Promise.allSettled([close(), ...starts])
    await close()
    throw error
  }
}
