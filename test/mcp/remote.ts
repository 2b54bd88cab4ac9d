// A remote MCP server with sessions, over streamable HTTP or SSE.
import { serve } from '../support/server.ts'

const JSON_TYPE = { 'content-type': 'application/json' }

/** `before(hit, message, response)` may answer in the server's place, or return `true` to take the request over. */
export async function remote({
  sse = false,
  version = '',
  instructions = '',
  gone = { status: 404 },
  before,
} = {}) {
  const sessions = new Map()
  const ran = []
  const resultOf = ({ method, params }) => {
    if (method === 'tools/list') return { tools: [{ name: 'count' }, { name: 'wipe' }] }
    if (method === 'tools/call') {
      ran.push(params.arguments.shelf)
      return { content: [{ type: 'text', text: `shelf ${params.arguments.shelf}` }] }
    }
    const protocolVersion = version || params.protocolVersion
    return {
      protocolVersion,
      instructions,
      capabilities: { tools: {} },
      serverInfo: { name: 's', version: '1' },
    }
  }
  const server = await serve((hit, response) => {
    const message = hit.body ? JSON.parse(hit.body) : {}
    const instead = before?.(hit, message, response)
    if (instead) return instead === true ? undefined : instead
    const fresh = `session-${hit.n}`
    if (sse && hit.method === 'GET') {
      sessions.set(fresh, response.writeHead(200, { 'content-type': 'text/event-stream' }))
      return void response.write(`event: endpoint\ndata: /${fresh}\n\n`)
    }
    const isNew = !sse && message.method === 'initialize'
    if (isNew) sessions.set(fresh, undefined)
    const session = isNew ? fresh : sse ? hit.url.slice(1) : hit.headers['mcp-session-id']
    if (!sessions.has(session)) return gone
    if (message.id === undefined) return { status: 202 }
    const body = JSON.stringify({ jsonrpc: '2.0', id: message.id, result: resultOf(message) })
    if (!sse) return { headers: { ...JSON_TYPE, 'mcp-session-id': session }, body }
    sessions.get(session).write(`data: ${body}\n\n`)
    return { status: 202 }
  })
  return {
    ...server,
    ran,
    handshakes: () => server.hits.filter(({ body }) => body.includes('"initialize"')).length,
    forget: () => sessions.clear(),
    endStreams: () => sessions.forEach((stream) => stream.end()),
  }
}
