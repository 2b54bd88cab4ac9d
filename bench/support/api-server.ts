// Reads only the end of each request, where the id of the latest call says which step comes next.
import { once } from 'node:events'
import { type IncomingMessage, type ServerResponse, createServer } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { SUMMARY_REQUEST } from '../../src/main/engine/prompt.ts'
import { DIALECTS, type Reply } from './api-dialects.ts'
import type { Plan, Tally } from './api.ts'

const TAIL_BYTES = 48 * 1024
const BYTES_A_TOKEN = 4
const ASKS_FOR_SUMMARY = JSON.stringify(SUMMARY_REQUEST).slice(1, -1)
/** Only the Messages API has a field for it. */
const FAILED_CALL = /"is_error":true|"(content|output)":"Error: /

// oxlint-disable-next-line typescript/no-unsafe-type-assertion -- written by startApi
const plan = JSON.parse(process.argv[2] ?? '') as Plan
const tally: Tally = { requests: 0, summaries: 0, failedCalls: 0, largestBytes: 0 }

async function tailOf(request: IncomingMessage): Promise<{ tail: string; bytes: number }> {
  const chunks: Buffer[] = []
  let kept = 0
  let bytes = 0
  request.on('data', (chunk: Buffer) => {
    chunks.push(chunk)
    bytes += chunk.length
    kept += chunk.length
    while (kept - (chunks[0]?.length ?? 0) > TAIL_BYTES) kept -= chunks.shift()?.length ?? 0
  })
  await once(request, 'end')
  return { tail: Buffer.concat(chunks).toString('latin1', Math.max(0, kept - TAIL_BYTES)), bytes }
}

function callOf(step: number): Reply['call'] {
  const call = plan.calls[(step - 1) % plan.calls.length]
  if (!call || step > plan.steps) return undefined
  const json = JSON.stringify(call[1])
    .replaceAll('{n}', String(step))
    .replaceAll('{file}', String(((step - 1) % (plan.files ?? Infinity)) + 1))
  return { id: `toolu_${step}`, name: call[0], json }
}

async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const [path = ''] = request.url?.split('?') ?? []
  if (path === '/') return void response.end(JSON.stringify(tally))
  const { tail, bytes } = await tailOf(request)
  if (path === '/api/show' && plan.protocol === 'ollama')
    return void response.end(JSON.stringify({ capabilities: ['tools'] }))
  const dialect = DIALECTS.get(path)
  if (!dialect) return void response.writeHead(404).end()
  const reply = (text: string, call?: Reply['call']): void => {
    const inputTokens = Math.ceil(bytes / BYTES_A_TOKEN)
    response.writeHead(200, { 'content-type': dialect.contentType })
    for (const piece of dialect.piecesOf({ serial: tally.requests, inputTokens, text, call }))
      response.write(piece)
    response.end()
  }
  const latest = tail.slice(Math.max(0, tail.lastIndexOf('toolu_')))
  const done = Number(/^toolu_(\d+)/.exec(latest)?.[1] ?? 0)
  tally.requests += 1
  tally.largestBytes = Math.max(tally.largestBytes, bytes)
  if (FAILED_CALL.test(latest)) tally.failedCalls += 1
  if (tail.includes(ASKS_FOR_SUMMARY)) {
    tally.summaries += 1
    return reply(`The work is done as far as toolu_${done}.`)
  }
  if (plan.marks?.includes(done + 1)) {
    process.send?.(done + 1)
    await once(process, 'message')
  }
  if (plan.delayMs) await sleep(plan.delayMs)
  const call = callOf(done + 1)
  reply(call ? 'On to the next one.' : 'Done.', call)
}

const server = createServer((request, response) => {
  answer(request, response).catch(() => response.destroy())
})
server.listen(0, '127.0.0.1', () => {
  const address = server.address()
  if (typeof address === 'object' && address) process.send?.(address.port)
})
process.on('disconnect', () => process.exit())
