// The run's own tools, offered to the SDK by an MCP server in this process.
import { z } from 'zod'
import type { ResultBlock } from '../../../shared/log/messages.ts'
import type { Tool } from '../../engine/tool.ts'
import type { InProcessServer, Sdk } from './package.ts'
import type { ReadPicture } from './session.ts'

export const SERVER_NAME = 'nightdesk'
/** A result has been trimmed already. Left to itself, the SDK would swap a long one for the name of a file. */
const KEPT_WHOLE = { 'anthropic/maxResultSizeChars': 500_000 }

const listSchema = z.object({ method: z.literal('tools/list') })
const callSchema = z.object({
  method: z.literal('tools/call'),
  params: z.looseObject({ _meta: z.object({ 'claudecode/toolUseId': z.string() }) }),
})

/** It runs nothing: a call was answered while the SDK's hook waited, and this hands over what was logged. */
export function serverFor(
  sdk: Sdk,
  tools: Iterable<Tool>,
  resultOf: (callId: string) => ResultBlock,
  readPicture: ReadPicture,
): InProcessServer {
  const made = sdk.createSdkMcpServer({ name: SERVER_NAME, tools: [] })
  const listed = [...tools].map(({ definition }) => ({ ...definition, _meta: KEPT_WHOLE }))
  made.instance.server.setRequestHandler(listSchema, () => ({ tools: listed }))
  made.instance.server.setRequestHandler(callSchema, ({ params: { _meta: about } }) => {
    const { content, isError } = resultOf(about['claudecode/toolUseId'])
    return {
      isError,
      content: content.map((part) =>
        part.type === 'text'
          ? part
          : { type: 'image', mimeType: part.mediaType, data: readPicture(part.hash).toString('base64') },
      ),
    }
  })
  return made
}
