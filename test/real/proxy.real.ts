// The command line gets only the variables that a test gives it, so none of this machine's own.
import { execFileSync } from 'node:child_process'
import { X509Certificate } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { call, say, scene, scratch } from '../support/scene.ts'
import { serve } from '../support/server.ts'
import { PASSWORD, office } from './office.ts'
import { freePort } from './serve.ts'

const API = 'https://api.office.test'

async function behind(proxy, { env = {}, ...options } = {}) {
  const s = await scene({ ...options, env: { ...proxy.env, ANTHROPIC_BASE_URL: API, ...env } })
  proxy.servers.api = s.api.url
  const run = async () => {
    const ended = await s.cli('run', s.taskFile, '--json')
    const record = ended.summary?.run ? JSON.stringify(s.events(ended.summary.run)) : ''
    expect(ended.stdout + ended.stderr + record).not.toContain(PASSWORD)
    return ended
  }
  return { ...s, run }
}

const mcpServer = () =>
  serve(({ method, body }) => {
    const message = method === 'POST' ? JSON.parse(body) : {}
    const result = {
      initialize: {
        protocolVersion: message.params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'stock', version: '1' },
      },
      'tools/list': { tools: [{ name: 'count', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: '12 crates' }] },
    }[message.method]
    if (!result) return { status: 202 }
    const headers = { 'content-type': 'application/json' }
    return { headers, body: JSON.stringify({ jsonrpc: '2.0', id: message.id, result }) }
  })

test('a model, a page, a heartbeat, a vendor and an MCP server are all reached through it', async () => {
  const proxy = await office()
  const [pages, beat, local, tools] = await Promise.all([serve(), serve(), serve(), mcpServer()])
  const vendor = await serve(({ url }) =>
    url === '/api/away'
      ? { status: 302, headers: { location: 'http://hub.office.test/' } }
      : { body: 'prices' },
  )
  Object.assign(proxy.servers, { pages: pages.url, beat: beat.url, vendor: vendor.url, tools: tools.url })
  const fetches = [
    'http://vendor.office.test/api/prices',
    'https://vendor.office.test/api/prices',
    'http://vendor.office.test/api/away',
    'https://banned.office.test/',
    `${local.url}/`,
  ]
  const s = await behind(proxy, {
    task: {
      network: [...fetches.slice(0, 2).map((url) => path.dirname(url)), ...fetches.slice(3)].map((url) => ({
        url,
      })),
      mcpServers: { stock: { url: 'https://tools.office.test/mcp' } },
      permissions: { allow: ['mcp__stock__count'] },
      notify: { webhook: 'https://pages.office.test/nights', heartbeat: 'http://beat.office.test/alive' },
    },
    script: [
      ...fetches.map((url) => call('http_request', { url })),
      call('mcp__stock__count'),
      call('report_blocked', { why: 'The supplier is banned.' }),
    ],
  })
  const { summary, stderr } = await s.run()
  expect(summary?.reason ?? stderr).toBe('blocked')
  expect([1, 2, 3, 4, 5, 6].map((n) => s.resultsOf(n)[0].text)).toEqual([
    expect.stringContaining('prices'),
    expect.stringContaining('prices'),
    expect.stringContaining('which the task does not list'),
    expect.stringMatching(/the proxy \S+ answered 403 .* Nothing was sent/),
    expect.stringContaining('ok'),
    expect.stringContaining('12 crates'),
  ])
  expect([pages.hits.length, beat.hits.length > 0]).toEqual([1, true])
  expect(proxy.asked().join()).not.toMatch(/127\.0\.0\.1|hub/)
  for (const { headers } of [pages, beat, vendor, tools, local].flatMap(({ hits }) => hits))
    expect(headers).not.toHaveProperty('proxy-authorization')
})

test.for(['https', 'http'])('discovery, the model list and Chat Completions work over %s', async (scheme) => {
  const proxy = await office()
  const providers = { office: { api: 'openai', url: `${scheme}://api.office.test/v1` } }
  const s = await behind(proxy, { chat: {}, settings: { providers }, script: [say()] })
  expect((await s.run()).code).toBe(0)
  expect(proxy.asked().length).toBeGreaterThan(1)
  const { lines } = await s.cli('doctor', '--provider', 'office', '--json')
  const detailOf = (wanted) => lines.find(({ name }) => name === wanted).detail
  expect(detailOf('office')).toContain('small-model')
  expect(detailOf('Network')).toContain(`through ${proxy.host} (HTTPS_PROXY, with a login)`)
  expect(JSON.stringify(lines)).not.toContain(PASSWORD)
})

test('the OCR download follows a hub to another server', async () => {
  const proxy = await office()
  const hub = await serve(() => ({ status: 302, headers: { location: 'https://cdn.office.test/file' } }))
  const cdn = await serve(() => ({ body: 'not weights' }))
  Object.assign(proxy.servers, { hub: hub.url, cdn: cdn.url })
  const s = await behind(proxy, { env: { HF_ENDPOINT: 'https://hub.office.test' } })
  expect((await s.cli('ocr', 'install')).stderr).toContain('SHA-256 differs')
  expect(cdn.hits).toHaveLength(1)
})

test.for(['SSL_CERT_FILE', 'a DER file', "the system's store"])(
  'trusts an authority in %s',
  async (place) => {
    const proxy = await office()
    const folder = scratch()
    fs.copyFileSync(proxy.authority, `${folder}/office.pem`)
    execFileSync('openssl', ['rehash', folder])
    const der = `${scratch()}/office.cer`
    fs.writeFileSync(der, new X509Certificate(fs.readFileSync(proxy.authority)).raw)
    const env = {
      SSL_CERT_FILE: { SSL_CERT_FILE: proxy.authority },
      'a DER file': { NODE_EXTRA_CA_CERTS: der },
      "the system's store": { SSL_CERT_DIR: folder },
    }[place]
    const s = await behind(proxy, { env: { NODE_EXTRA_CA_CERTS: undefined, ...env }, script: [say()] })
    expect((await s.run()).code).toBe(0)
  },
)

test.for([
  ['no login', ({ host }) => ({ HTTPS_PROXY: host }), /wants a login \(407\)\. Set HTTPS_PROXY/],
  ['a wrong login', ({ host }) => ({ HTTPS_PROXY: `bob:${PASSWORD}@${host}` }), /refused the login/],
  [
    'no login over HTTP',
    ({ host }) => ({ http_proxy: host, ANTHROPIC_BASE_URL: 'http://api.office.test' }),
    /wants a login \(407\)\. Set http_proxy/,
  ],
  ['a banned server', () => ({ ANTHROPIC_BASE_URL: 'https://banned.office.test' }), /answered 403.*NO_PROXY/],
  [
    'an unknown authority',
    () => ({ NODE_EXTRA_CA_CERTS: undefined }),
    /unknown authority.*NODE_EXTRA_CA_CERTS/,
  ],
  ['a missing file', () => ({ NODE_EXTRA_CA_CERTS: '/no/such.pem' }), /No certificate can be read/],
])('%s ends the run with the cure, and costs nothing', async ([, envOf, words]) => {
  const proxy = await office()
  const s = await behind(proxy, { env: envOf(proxy) })
  const { summary } = await s.run()
  expect(summary).toMatchObject({ reason: 'error', usd: 0, detail: expect.stringMatching(words) })
  expect([proxy.asked().length, s.api.turns.length]).toEqual([1, 0])
})

test('a dead proxy is named', async () => {
  const HTTPS_PROXY = `http://ann:${PASSWORD}@127.0.0.1:${await freePort()}`
  const settings = { notify: { webhook: 'https://pages.office.test/nights' } }
  const s = await scene({ settings, env: { HTTPS_PROXY } })
  const { summary } = await s.cli('doctor', '--page', '--offline', '--json')
  expect(summary.detail).toMatch(
    /the proxy 127\.0\.0\.1:\d+ gave no connection \(ECONNREFUSED\).*HTTPS_PROXY/,
  )
})
