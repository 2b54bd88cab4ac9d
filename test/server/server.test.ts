import { once } from 'node:events'
import { request } from 'node:http'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { MAX_REQUEST_BYTES, serveConsole } from '../../src/main/server/server.ts'
import { Refusal } from '../../src/shared/text/errors.ts'

/** The real server, in front of a console that only notes what reaches it. */
async function start(port?: number) {
  const calls = []
  const listeners = new Set<(notice: unknown) => void>()
  const server = await serveConsole(
    {
      async call(method, input) {
        calls.push([method, input])
        return { ok: true, value: input }
      },
      subscribe(listener) {
        listeners.add(listener)
        return () => listeners.delete(listener)
      },
    },
    { port },
  )
  onTestFinished(server.close)
  const url = new URL(server.url)

  /** Unlike fetch, this sends any Host and any path as given. */
  async function send(method, path, { headers = {}, body = '' } = {}) {
    const authorization = `Bearer ${url.searchParams.get('token')}`
    const sent = request(url, { method, path, headers: { authorization, ...headers }, agent: false })
    const [response] = await once(sent.end(body), 'response')
    return response
  }
  const post = (options = {}) => send('POST', '/api/desk', { body: '{}', ...options })
  return { ...server, address: url, calls, listeners, send, post }
}

test('has a loopback address with a new token each time', async () => {
  const [first, second] = [await start(), await start()]
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{43}$/)
  expect(first.address.search).not.toBe(second.address.search)
})

test('carries a call and its answer', async () => {
  const { post, calls } = await start()
  const response = await post({ body: '{"why":"naïve ✓"}' })
  expect(JSON.parse(await text(response))).toEqual({ ok: true, value: { why: 'naïve ✓' } })
  expect(calls).toEqual([['desk', { why: 'naïve ✓' }]])
})

test.each([
  [401, { headers: { authorization: '' } }],
  [401, { headers: { authorization: 'Bearer wrong' } }],
  [403, { headers: { host: 'example.com' } }],
  [403, { headers: { host: '127.0.0.1.example.com' } }],
  [403, { headers: { origin: 'https://example.com' } }],
  [403, { headers: { origin: 'http://127.0.0.1:1' } }],
  [403, { headers: { origin: 'null' } }],
  [400, { body: '{"run":' }],
  [413, { headers: { 'content-length': MAX_REQUEST_BYTES + 1 } }],
])('refuses with %i and a reason: %j', async (status, options) => {
  const { post, calls } = await start()
  const response = await post(options)
  expect([response.statusCode, calls]).toEqual([status, []])
  expect(JSON.parse(await text(response))).toEqual({ ok: false, message: expect.any(String) })
})

test.each([
  [200, MAX_REQUEST_BYTES],
  [413, MAX_REQUEST_BYTES + 1],
])('answers %i to %i bytes of undeclared length', async (status, bytes) => {
  const { post } = await start()
  const response = await post({ body: '{}'.padEnd(bytes), headers: { 'transfer-encoding': 'chunked' } })
  expect(response.statusCode).toBe(status)
})

test('works through a tunnel from another local port', async () => {
  const { post } = await start()
  const response = await post({ headers: { host: 'localhost:9000', origin: 'http://localhost:9000' } })
  expect(response.statusCode).toBe(200)
})

test('streams one notice a line, and unsubscribes when the page leaves', async () => {
  const { send, listeners } = await start()
  const response = await send('GET', '/api/notices')
  const lines = createInterface(response)
  expect(await once(lines, 'line')).toEqual([''])
  const notice = { kind: 'changed', runs: ['a\nb'] }
  for (const listener of listeners) listener(notice)
  expect(await once(lines, 'line')).toEqual([JSON.stringify(notice)])
  response.destroy()
  await expect.poll(() => listeners.size).toBe(0)
})

test('subscribes nobody without the token, or for HEAD', async () => {
  const { send, listeners } = await start()
  expect((await send('GET', '/api/notices', { headers: { authorization: '' } })).statusCode).toBe(401)
  await send('HEAD', '/api/notices')
  expect(listeners.size).toBe(0)
})

test('closes while a page is still listening', async () => {
  const { send, listeners, close } = await start()
  const ended = text(await send('GET', '/api/notices')).catch((error) => error.code)
  await close()
  expect(await ended).toBe('ECONNRESET')
  await expect.poll(() => listeners.size).toBe(0)
})

test('serves the built page under its policy, and nothing outside the build', async () => {
  const { send } = await start()
  const page = await send('GET', '/?token=any', { headers: { authorization: '' } })
  expect(await text(page)).toContain('<script')
  expect(page.headers['content-security-policy']).toMatch(/^default-src 'none'.*frame-ancestors 'none'/)
  for (const path of ['/../../package.json', '/..%2f..%2fpackage.json', '/%2e%2e/main/cli.js']) {
    expect((await send('GET', path)).statusCode).toBeOneOf([400, 404])
  }
})

test('refuses a port that is in use', async () => {
  const { port } = (await start()).address
  const second = start(Number(port))
  await expect(second).rejects.toThrow(Refusal)
  await expect(second).rejects.toThrow(`Port ${port} is in use`)
})
