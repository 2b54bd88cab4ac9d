import type { Preview } from '../../shared/log/events.ts'
import type { McpServer } from '../../shared/task/mcp-servers.ts'
import { isRecord } from '../../shared/task/schema-parts.ts'
import { clip } from '../../shared/text/format.ts'
import type { Advice } from '../engine/prompt.ts'
import { ToolFailure, type Tool } from '../engine/tool.ts'
import { plainPreview } from '../tools/file-action.ts'
import type { ListedTool } from './connection.ts'
import { withNames } from './names.ts'
import { type McpOptions, planFor } from './plan.ts'
import { outputOf, textOfResult } from './results.ts'
import { inputSchemaOf } from './schemas.ts'
import { Session } from './session.ts'

const MAX_DESCRIPTION_LENGTH = 4000

export interface Servers {
  tools: Tool[]
  /** The names of the tools that the task leaves out. */
  withheld: string[]
  /** What each server says about its tools, whole and not yet redacted. */
  instructions: Advice[]
  close(): Promise<void>
}

const offers = ({ includeTools, excludeTools }: McpServer, tool: string) =>
  (includeTools?.includes(tool) ?? true) && !excludeTools?.includes(tool)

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
          const result = await session.call(listed, input, context)
          if (result.isError) throw new ToolFailure(textOfResult(result))
          return outputOf(result, context.signal)
        },
      }
    },
  }
}

/** Starts every server, or none. A `Refusal` quotes what the server printed, so redact it before showing it. */
export async function connectMcp(servers: Record<string, McpServer>, options: McpOptions): Promise<Servers> {
  const sessions = Object.entries(servers)
    .filter(([, { disabled }]) => !disabled)
    .map(([name, entry]) => ({ entry, session: new Session(name, planFor(entry, options)) }))
  const close = async () => {
    await Promise.all(sessions.map(({ session }) => session.close()))
  }
  const starts = sessions.map(async (each) => ({ ...each, ...(await each.session.start()) }))
  try {
    const started = await Promise.all(starts)
    const named = withNames(
      started.flatMap(({ entry, session, tools }) =>
        tools.map((listed) => ({ server: session.name, tool: listed.name, entry, session, listed })),
      ),
    )
    const { offered = [], withheld = [] } = Object.groupBy(named, ({ entry, tool }) =>
      offers(entry, tool) ? 'offered' : 'withheld',
    )
    return {
      tools: offered.map(({ name, session, listed }) => toolOf(name, session, listed)),
      withheld: withheld.map(({ name }) => name),
      instructions: started.flatMap(({ session, instructions: text }) =>
        text ? [{ source: session.name, text }] : [],
      ),
      close,
    }
  } catch (error) {
    await Promise.allSettled([close(), ...starts])
    throw error
  }
}
