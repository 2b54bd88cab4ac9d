// An MCP server that misbehaves on request. Its tools are named after what they do.
const { spawn } = require('node:child_process')
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const flood = (text) => process.stdout.write(text, () => flood(text))

const tools = {
  reply: (id, input) => send({ id, result: input }),
  refuse: (id) => send({ id, error: { code: -32602, message: 'No such shelf' } }),
  environment: (id) => send({ id, result: { structuredContent: { ...process.env, cwd: process.cwd() } } }),
  breed(id) {
    const child = spawn('sleep', ['300'])
    send({ id, result: { structuredContent: [process.pid, child.pid] } })
  },
  hang() {},
  junk: () => console.log('{"half a message'),
  die() {
    console.error('out of ink')
    process.exit(7)
  },
  floodBytes: () => flood('x'.repeat(100_000)),
  floodLines: () => flood('y\n'.repeat(1000)),
}
const pages = {
  first: { tools: Object.keys(tools).map((name) => ({ name })), nextCursor: 'second' },
  second: { tools: [null, { name: 'reply' }, { name: 'odd name/é', inputSchema: { type: 'string' } }] },
}

console.log('Listening on stdio')
require('node:readline')
  .createInterface({ input: process.stdin })
  .on('line', (line) => {
    const { id, method, params } = JSON.parse(line)
    if (method === 'tools/list') send({ id, result: pages[params.cursor ?? 'first'] })
    if (method === 'tools/call') (tools[params.name] ?? tools.reply)(id, params.arguments)
    if (method !== 'initialize') return
    const serverInfo = { name: 'odd', version: '1' }
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } })
  })
