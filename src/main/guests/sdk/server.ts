// The run's own tools, offered to the SDK by an MCP server in this process.
import { z } from 'zod'
import type { Tool } from '../../engine/tool.ts'
import type { InProcessServer, Sdk } from './package.ts'

export const SERVER_NAME = 'nightdesk'

const listSchema = z.object({ method: z.literal('tools/list') })
const callSchema = z.object({ method: z.literal('tools/call') })

/** It runs nothing: a call was answered while the SDK's hook waited, and the model is sent what was logged. */
export function serverFor(sdk: Sdk, tools: Iterable<Tool>): InProcessServer {
  const made = sdk.createSdkMcpServer({ name: SERVER_NAME, tools: [] })
  const listed = [...tools].map(({ definition }) => definition)
  made.instance.server.setRequestHandler(listSchema, () => ({ tools: listed }))
  made.instance.server.setRequestHandler(callSchema, () => ({ content: [{ type: 'text', text: 'Logged.' }] }))
  return made
}
