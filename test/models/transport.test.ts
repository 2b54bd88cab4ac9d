import { execFile, execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import http from 'node:http'
import https from 'node:https'
import net from 'node:net'
import { text } from 'node:stream/consumers'
import { promisify } from 'node:util'
import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { bodyWriter } from '../../src/main/models/request-body.ts'
import { fetchSending } from '../../src/main/network/fetch.ts'
import { packagePath } from '../../src/main/package-paths.ts'
import { scratch } from '../support/scene.ts'

const PIECES = ['{"a":', '"é"}'].map((piece) => Buffer.from(piece))
const post = (url, signal?) => fetchSending(PIECES)(url, { method: 'POST', signal })
const echo = async (request, response) =>
  response.end(`${request.headers['content-length']} ${await text(request)}`)
const ECHOED = '10 {"a":"é"}'

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections?.())
  return `127.0.0.1:${server.address().port}`
}

/** A process reads its certificates once. */
async function postFromNewProcess(url, env) {
  const script = `
    const { fetchSending } = await import(${JSON.stringify(packagePath('src/main/network/fetch.ts'))})
    const response = await fetchSending([Buffer.from('{"a":"é"}')])('${url}', { method: 'POST' })
    process.stdout.write(await response.text())`
  const args = ['--input-type=module', '--eval', script]
  return (await promisify(execFile)(process.execPath, args, { env })).stdout
}

async function secureEcho() {
  const cwd = scratch()
  const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1,DNS:api.office.test`
  execFileSync('openssl', args.split(' '), { cwd, stdio: 'ignore' })
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(`${cwd}/${name}`))
  execFileSync('openssl', 'x509 -in cert -outform der -out der'.split(' '), { cwd })
  return {
    identity: { key, cert },
    host: await listen(https.createServer({ key, cert }, (...both) => void echo(...both))),
    // Node does not read this form by itself.
    trust: { NODE_EXTRA_CA_CERTS: `${cwd}/der` },
  }
}

test('sends the pieces as one body, on a plain connection that is never used again', async () => {
  let connections = 0
  const host = await listen(
    http.createServer((...both) => void echo(...both)).on('connection', () => connections++),
  )
  for (let i = 0; i < 3; i++) expect(await (await post(`http://${host}`)).text()).toBe(ECHOED)
  expect(connections).toBe(3)
})

test('refuses an unknown certificate, and accepts one that was added', async () => {
  const { host, trust } = await secureEcho()
  await expect(post(`https://${host}`)).rejects.toThrow(/unknown authority.*NODE_EXTRA_CA_CERTS/)
  expect(await postFromNewProcess(`https://${host}`, trust)).toBe(ECHOED)
})

test.each(['https', 'http'])(
  'trusts it in a secure proxy too, and in an %s server behind that',
  async (scheme) => {
    const { host, trust, identity } = await secureEcho()
    const proxy = https.createServer(identity, (...both) => void echo(...both))
    proxy.on('connect', (_request, socket) => {
      const onward = net.connect(Number(host.split(':')[1]), '127.0.0.1')
      for (const end of [socket, onward]) end.on('error', () => end.destroy())
      socket.write('HTTP/1.1 200 OK\r\n\r\n')
      socket.pipe(onward).pipe(socket)
    })
    const env = { [`${scheme}_proxy`]: `https://${await listen(proxy)}` }
    const url = `${scheme}://api.office.test`
    await expect(postFromNewProcess(url, env)).rejects.toThrow(/certificate|SELF_SIGNED/)
    expect(await postFromNewProcess(url, { ...env, ...trust })).toBe(ECHOED)
  },
)

test('follows a redirect with the body', async () => {
  const server = http.createServer((request, response) => {
    if (request.url === '/moved') void echo(request, response)
    else response.writeHead(308, { location: '/moved' }).end()
  })
  expect(await (await post(`http://${await listen(server)}`)).text()).toBe(ECHOED)
})

test.for(['before', 'during'])('an abort %s the reply closes the connection', async (when) => {
  const server = http.createServer()
  const stop = new AbortController()
  const posting = post(`http://${await listen(server)}`, stop.signal)
  const [request, response] = await once(server, 'request')
  request.resume()
  const closed = once(response, 'close')
  if (when === 'during') await Promise.all([response.write('The start'), posting])
  stop.abort()
  await expect(posting.then((answer) => answer.text())).rejects.toThrow(/abort/i)
  await closed
})

test('gives up on a connection that never completes', async () => {
  const host = await listen(net.createServer((socket) => socket.resume()))
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => void vi.useRealTimers())
  const posting = post(`https://${host}`)
  vi.advanceTimersByTime(10_000)
  await expect(posting).rejects.toMatchObject({ code: 'UND_ERR_CONNECT_TIMEOUT' })
})

test('a body is what a new writer would give, however the history and the terms have changed', async () => {
  const edit = fc.tuple(fc.constantFrom('grow', 'cut', 'replace', 'system', 'tools', 'maxTokens'), fc.nat(80))
  const property = fc.property(fc.array(edit, { minLength: 5 }), (edits) => {
    const newWriter = () =>
      bodyWriter({
        fieldsOf: (terms) => terms,
        key: 'messages',
        tail: 3,
        entriesOf: (entry, isLast) => [{ ...entry, isLast }],
      })
    const writer = newWriter()
    let made = 0
    const message = () => ({ role: 'user', content: [{ type: 'text', text: `message ${made++}` }] })
    const messages = [message()]
    const request = { system: 'Be brief.', tools: [], maxTokens: 1, messages }
    for (const [kind, n] of edits) {
      if (kind === 'grow') messages.push(...Array.from({ length: n }, message))
      else if (kind === 'cut') messages.splice(1, n)
      else if (kind === 'replace') messages[n % messages.length] = message()
      else request[kind] = { system: `Be ${n}.`, tools: [{ name: `tool_${n}` }], maxTokens: n }[kind]
      const body = Buffer.concat(writer(request)).toString()
      expect(body).toBe(Buffer.concat(newWriter()(request)).toString())
      expect(JSON.parse(body).messages).toMatchObject(messages)
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 40 })
})
