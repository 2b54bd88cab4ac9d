import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { pathToFileURL } from 'node:url'
import { expect, onTestFinished, test, vi } from 'vitest'
import { packagePath } from '../../src/main/package-paths.ts'
import { scratch } from '../support/scene.ts'
import { serve } from '../support/server.ts'
import { bench, folderWithServer, ODD } from './bench.ts'

const LOOSE = { ...ODD, sandbox: false }
const said = (text) => ({ content: [{ type: 'text', text }] })
const isAlive = (pid) => /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout.toString())

function setVariable(name, value) {
  vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
}

test('odd tools are offered, and odd results are read', async () => {
  const { call, tools } = await bench({ odd: ODD })
  expect(tools).toHaveLength(10)
  expect(await call('odd__odd_name__', said('half \ud800'))).toBe('half \ufffd')
  for (const empty of [{}, { content: [] }, said(' ')]) {
    expect(await call('odd__reply', empty)).toBe('The tool returned nothing.')
  }
  const content = [
    { type: 'audio', mimeType: 'audio/wav', data: 'AAAA' },
    { type: 'resource', resource: { uri: 'x:a', text: 'inside' } },
    { type: 'resource', resource: { uri: 'x:\nb', blob: 'AAAA' } },
    { type: 'hologram' },
  ]
  expect(
    (await call('odd__reply', { content, structuredContent: { n: 1, copy: 'AAAA' } })).split('\n'),
  ).toEqual([
    '[audio, audio/wav, 3 bytes, not shown]',
    '[resource, x:a]',
    'inside',
    '[resource, x: b, 3 bytes, not shown]',
    '[hologram, not shown]',
    '{"n":1,"copy":"[not shown]"}',
  ])
  await expect(call('odd__reply', { ...said('No stock'), isError: true })).rejects.toThrow('No stock')
  await expect(call('odd__refuse')).rejects.toThrow(/odd failed: .*No such shelf/)
  await expect(call('odd__reply', [])).rejects.toThrow('must be an object')
})

test('the preview shows the whole call, and where the server is', async () => {
  const { prepare } = await bench({ odd: ODD, loose: LOOSE })
  const inside = await prepare('odd__reply', { n: 1 })
  expect((await inside.preview()).text).toBe('Server: odd\nTool: reply\nInput: {\n  "n": 1\n}')
  expect(inside.undo).toBe('by snapshot')
  const outside = await prepare('loose__reply')
  for (const part of [(await outside.preview()).text, outside.undo.impossible])
    expect(part).toContain('outside the sandbox')
})

test.each([ODD, LOOSE])('a server starts in the folder with only its own variables', async (entry) => {
  setVariable('SHOP_TOKEN', 'canary-17')
  const { call, root } = await bench({ odd: { ...entry, env: { GIVEN: 'is ${SHOP_TOKEN}' } } })
  const seen = JSON.parse(await call('odd__environment'))
  expect(seen).toMatchObject({ GIVEN: 'is canary-17', cwd: root })
  expect(seen).not.toHaveProperty('SHOP_TOKEN')
})

test.each(['hang', 'junk'])('%s costs one call', async (tool) => {
  const { call, clock } = await bench({ odd: ODD })
  const stuck = call(`odd__${tool}`).catch(String)
  await call('odd__reply')
  clock.advance(60_000)
  expect(await stuck).toMatch(/^UnknownOutcome: The MCP server odd did not answer within 1m/)
  expect(await call('odd__reply', said('fine'))).toBe('fine')
})

test('a stop ends a call', async () => {
  const { call } = await bench({ odd: ODD })
  await expect(call('odd__hang', {}, AbortSignal.timeout(50))).rejects.toMatchObject({
    name: 'UnknownOutcome',
  })
})

test.each([
  ['die', /exited with code 7[^]*out of ink/],
  ['floodBytes', /more than 16 MB/],
  ['floodLines', /more than 20,000 lines/],
])('after %s, calls fail at once', async (tool, why) => {
  const { call } = await bench({ odd: ODD })
  await expect(call(`odd__${tool}`)).rejects.toThrow(why)
  await expect(call('odd__reply')).rejects.toThrow('no longer work')
})

test.each([
  [{ command: 'no-such-program' }, /no-such-program/],
  [{ command: 'no-such-program', sandbox: false }, /no-such-program/],
  [{ command: 'sh', args: ['-c', 'echo no config >&2; exit 3'] }, /code 3[^]*no config/],
  [{ command: '${NOT_SET_ANYWHERE}' }, /NOT_SET_ANYWHERE/],
  [{ url: 'shop' }, /http or https/],
])('a server that cannot start is one refusal: %j', async (bad, why) => {
  const error = await bench({ odd: ODD, bad }).catch(String)
  expect(error).toMatch(/^Refusal: The MCP server bad did not start/)
  expect(error).toMatch(why)
})

test('a server that hangs at the start is refused, and none is left', async () => {
  const root = folderWithServer()
  const bad = { command: 'sh', args: ['-c', 'echo $$ > pid; echo loading >&2; sleep 300'], sandbox: false }
  await expect(bench({ bad }, { root, toolTimeMs: 1 })).rejects.toThrow(/bad did not start.*10s[^]*loading/)
  expect(isAlive(fs.readFileSync(`${root}/pid`, 'utf8').trim())).toBe(false)
})

test('closing ends an unsandboxed server and its children', async () => {
  const mcp = await bench({ odd: LOOSE })
  const pids = JSON.parse(await mcp.call('odd__breed'))
  expect(pids.map(isAlive)).toEqual([true, true])
  await mcp.close()
  await expect.poll(() => pids.some(isAlive)).toBe(false)
})

test('so does killing the host', async () => {
  const program = `
    import { spawnUnsandboxed } from '${pathToFileURL(packagePath('src/main/mcp/unsandboxed.ts')).href}'
    spawnUnsandboxed(['sh', '-c', 'sleep 300 & echo $$ $!; wait'], '.', {}).stdout.pipe(process.stdout)`
  const host = spawn(process.execPath, ['--input-type=module', '-e', program])
  const pids = String(await once(host.stdout, 'data'))
    .trim()
    .split(' ')
  const before = pids.map(isAlive)
  host.kill('SIGKILL')
  expect(before).toEqual([true, true])
  await expect.poll(() => pids.some(isAlive)).toBe(false)
})

test('an HTTP server gets its headers, and cannot pass them on by a redirect', async () => {
  setVariable('SHOP_TOKEN', 'canary-17')
  const other = await serve()
  const { url, hits } = await serve(() => ({ status: 307, headers: { location: other.url } }))
  const far = { url, headers: { Authorization: 'Bearer ${SHOP_TOKEN}' } }
  await expect(bench({ far })).rejects.toThrow('The MCP server far did not start')
  expect([hits[0].headers.authorization, other.hits]).toEqual(['Bearer canary-17', []])
})

test.each([
  ['application/json', 16_000_001, /more than 16 MB/],
  ['text/html', 10, /content type/i],
])('an HTTP server that sends junk as %s is refused', async (type, size, why) => {
  const { url } = await serve(() => ({ headers: { 'content-type': type }, body: 'x'.repeat(size) }))
  await expect(bench({ far: { url } })).rejects.toThrow(why)
})

test.each([ODD, LOOSE])('cwd is a place in the folder, or in its copy', async (entry) => {
  const [root, seenAt] = [folderWithServer(), scratch()]
  fs.mkdirSync(`${root}/a b`)
  for (const cwd of ['a b', '${workspaceFolder}/a b', `${seenAt}/a b`]) {
    const { call } = await bench({ odd: { ...entry, args: ['../odd-server.cjs'], cwd } }, { root, seenAt })
    expect(JSON.parse(await call('odd__environment')).cwd).toBe(`${root}/a b`)
  }
  await expect(bench({ odd: { ...entry, cwd: 'missing' } })).rejects.toThrow(/cd.*missing/)
})

test('proxy and certificate variables reach a server outside the sandbox', async () => {
  const names = ['HTTPS_PROXY', 'all_proxy', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'npm_config_cafile']
  for (const name of names) setVariable(name, 'given')
  const seen = JSON.parse(await (await bench({ odd: LOOSE })).call('odd__environment'))
  expect(names.filter((name) => seen[name] !== 'given')).toEqual([])
})

test.each([
  [{ command: 'no-such-program' }, /Install no-such-program on your PATH/],
  [{ command: 'node', args: [import.meta.filename] }, /commands\.read.*sandbox: false/],
  [{ ...ODD, env: { A: '${input:key}' } }, /nobody is there to type \$\{input:key\}/],
])('the refusal of %j gives the cure', async (bad, cure) => {
  await expect(bench({ bad })).rejects.toThrow(cure)
})
