import { createMcpHandler } from '@modelcontextprotocol/server'
import { expect, test } from 'vitest'
import { serve } from '../support/server.ts'
import { bench } from './bench.ts'
import { stockServer } from './stateless-server.mjs'

async function overHttp() {
  const handler = createMcpHandler(stockServer, { legacy: 'reject' })
  const { url } = await serve(async ({ method, headers, body }) => {
    const response = await handler.fetch(new Request(url, { method, headers, body: body || undefined }))
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: await response.text(),
    }
  })
  return { url }
}

test.each([
  ['HTTP', overHttp],
  [
    'stdio',
    () => ({
      command: 'node',
      args: [`${import.meta.dirname}/stateless-server.mjs`, 'stdio'],
      sandbox: false,
    }),
  ],
])('a server that speaks only 2026-07-28 works over %s', async (_how, entry) => {
  const { call, instructions } = await bench({ stock: await entry() })
  expect(await call('stock__count', { shelf: 'Ä1' })).toBe('shelf Ä1')
  expect(instructions).toEqual([{ source: 'stock', text: 'Count first.' }])
})
