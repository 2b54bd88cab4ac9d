import { once } from 'node:events'
import http from 'node:http'
import net from 'node:net'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { checkNetwork } from '../../src/main/maintenance/network-check.ts'
import { isBarred, neverConnected } from '../../src/main/network/connection.ts'
import { sendOnce } from '../../src/main/network/http.ts'
import { proxyFor } from '../../src/main/network/proxy.ts'
import { lacksOf } from '../../src/main/service/lacks.ts'
import { becomeService, writeRecord } from '../../src/main/service/presence.ts'
import { taskSchema } from '../../src/shared/task/task.ts'
import { scratch } from '../support/scene.ts'

afterEach(() => void vi.unstubAllEnvs())

async function useProxy(server, login = '') {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const address = `${login}127.0.0.1:${server.address().port}`
  for (const name of ['HTTPS_PROXY', 'http_proxy']) vi.stubEnv(name, address)
}

const failureOf = (url, more = {}) =>
  sendOnce({ url: new URL(url), method: 'POST', body: ['order'], signal: undefined, ...more }).then(
    () => expect.unreachable(),
    (error) => error,
  )

test.for([
  ['', 'https://api.office.test', 'proxy'],
  ['', 'http://localhost:11434', 'direct'],
  ['', 'http://LOCALHOST.:11434', 'direct'],
  ['', 'http://app.localhost', 'direct'],
  ['', 'http://127.9:11434', 'direct'],
  ['', 'http://0.0.0.0:11434', 'direct'],
  ['', 'http://[::1]:11434', 'direct'],
  ['', 'http://[::ffff:127.0.0.1]', 'direct'],
  ['', 'http://127.0.0.1.office.test', 'proxy'],
  ['*', 'https://api.office.test', 'direct'],
  ['office.test', 'https://api.office.test', 'direct'],
  ['a.test, .Office.test', 'https://office.test', 'direct'],
  ['*.office.test', 'https://api.office.test', 'direct'],
  ['office.test', 'https://backoffice.test', 'proxy'],
  ['office.test:443', 'https://office.test', 'direct'],
  ['office.test:8443', 'https://office.test', 'proxy'],
  ['192.0.2.0/24', 'http://192.0.2.7:8000', 'direct'],
  ['192.0.2.0/24', 'http://198.51.100.7', 'proxy'],
  ['192.0.2.0/99,192.0.2.0/,.', 'http://192.0.2.7', 'proxy'],
  ['[2001:db8::1]:80', 'http://[2001:db8::1]', 'direct'],
  ['2001:db8::/32', 'http://[2001:db8::1]', 'direct'],
])('with NO_PROXY=%s, %s goes %s', ([exempt, url, way]) => {
  for (const name of ['https_proxy', 'HTTP_PROXY']) vi.stubEnv(name, 'proxy.office.test:3128')
  vi.stubEnv('NO_PROXY', exempt)
  expect(proxyFor(new URL(url))?.url.href).toBe(
    way === 'proxy' ? 'http://proxy.office.test:3128/' : undefined,
  )
})

test.for([
  'socks5://ann:4471@proxy',
  'http://ann:4471#x@proxy',
  'ann:4471/x@proxy',
  'http://ann:4471%@proxy',
])('%s is refused without its password', (value) => {
  vi.stubEnv('HTTPS_PROXY', value)
  expect(checkNetwork).toThrow(/^HTTPS_PROXY is not the address\D*$/)
})

test.for([
  [407, true, 'refused the login'],
  [403, true, 'NO_PROXY'],
  [502, false, 'answered 502'],
])('a tunnel refused with %s sent nothing', async ([status, isForGood, words]) => {
  const refuse = (_request, socket) => socket.end(`HTTP/1.1 ${status} No\r\nlocation: /elsewhere\r\n\r\n`)
  await useProxy(http.createServer().on('connect', refuse), 'ann:secret@')
  const onConnected = vi.fn()
  const error = await failureOf('https://api.office.test', { onConnected })
  expect([neverConnected(error), isBarred(error), onConnected.mock.calls]).toEqual([true, isForGood, []])
  expect(error.message).toContain(words)
  expect(error.message).not.toContain('secret')
})

test('a request that a proxy took and dropped counts as sent', async () => {
  await useProxy(http.createServer((request) => request.socket.destroy()))
  expect(neverConnected(await failureOf('http://api.office.test'))).toBe(false)
})

test.for(['stop', 'limit'])('a %s cuts the connection to a proxy that says nothing', async (cause) => {
  const proxy = net.createServer()
  await useProxy(proxy)
  const stop = new AbortController()
  const failing = failureOf(
    'https://api.office.test',
    cause === 'stop' ? { signal: stop.signal } : { connectMs: 300 },
  )
  const [socket] = await once(proxy, 'connection')
  stop.abort()
  await once(socket.resume(), 'close')
  expect((await failing).message).toMatch(
    cause === 'stop' ? /abort/ : /proxy .* gave no connection \(no answer\)/,
  )
})

test('a saved task says that the service lacks the proxy', async () => {
  const home = scratch()
  onTestFinished(becomeService(home))
  const variables = ['ANTHROPIC_API_KEY', 'no_proxy']
  writeRecord(home, { pid: 1, startedAt: 0, version: '1', variables, path: '', canReadKeychain: true })
  vi.stubEnv('HTTPS_PROXY', 'proxy.office.test:3128')
  vi.stubEnv('NO_PROXY', 'office.test')
  const task = taskSchema.parse({ folder: home, prompt: 'Tidy.', schedule: '0 2 * * *' })
  expect(await lacksOf(home, task)).toEqual([expect.stringContaining('lacks the variable HTTPS_PROXY')])
})
