// The official server library, refusing every version that begins with a handshake.
import { McpServer, fromJsonSchema } from '@modelcontextprotocol/server'
import { serveStdio } from '@modelcontextprotocol/server/stdio'

export function stockServer() {
  const server = new McpServer({ name: 'stock', version: '1' }, { instructions: 'Count first.' })
  const properties = { shelf: { type: 'string', 'x-mcp-header': 'Shelf' } }
  server.registerTool(
    'count',
    { inputSchema: fromJsonSchema({ type: 'object', properties }) },
    ({ shelf }) => ({
      content: [{ type: 'text', text: `shelf ${shelf}` }],
    }),
  )
  return server
}

if (process.argv[2] === 'stdio') serveStdio(stockServer, { legacy: 'reject' })
