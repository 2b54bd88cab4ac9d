import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { packagePath } from '../../src/main/package-paths.ts'
import { scratch } from '../support/scene.ts'
import { bench } from './bench.ts'

const MODULES = fs.realpathSync(packagePath('node_modules'))
const script = (name) => `${MODULES}/@modelcontextprotocol/server-${name}/dist/index.js`
/** The server has no setting for its address, and would listen on every interface. */
const ON_LOOPBACK = `data:text/javascript,${encodeURIComponent(`
  import { Server } from 'node:net'
  const { listen } = Server.prototype
  Server.prototype.listen = function () {
    return listen.call(this, 0, '127.0.0.1', () => process.send(this.address().port))
  }`)}`

async function overHttp() {
  const child = spawn(process.execPath, ['--import', ON_LOOPBACK, script('everything'), 'streamableHttp'], {
    stdio: ['ignore', 'pipe', 'ignore', 'ipc'],
    env: {},
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  const [port] = await once(child, 'message')
  return { child, entry: { url: `http://127.0.0.1:${port}/mcp` } }
}

test.each([
  ['stdio', async () => ({ command: 'node', args: [script('everything')] })],
  ['HTTP', async () => (await overHttp()).entry],
])('server-everything works over %s', async (_how, entry) => {
  const { call } = await bench({ all: await entry() }, { root: MODULES })
  expect(await call('all__echo', { message: 'héllo' })).toBe('Echo: héllo')
  expect(await call('all__get-tiny-image')).toMatch(/^\[image, image\/png, [\d.]+ kB, attached\]$/m)
  expect(await call('all__get-resource-links', { count: 1 })).toMatch(/^\[link, demo:/m)
  expect(JSON.parse(await call('all__get-structured-content', { location: 'Chicago' }))).toHaveProperty(
    'humidity',
  )
  await expect(call('all__get-sum', { a: 'one' })).rejects.toMatchObject({ name: 'ToolFailure' })
})

test('an HTTP server that dies fails the call under way, and the next', async () => {
  const { child, entry } = await overHttp()
  const { call } = await bench({ all: entry })
  const slow = call('all__trigger-long-running-operation', { duration: 600, steps: 1 }).catch(String)
  await call('all__echo', { message: 'still here' })
  child.kill('SIGKILL')
  expect(await slow).toMatch(/UnknownOutcome: The MCP server all (broke off|failed)/)
  await expect(call('all__echo', { message: 'x' })).rejects.toThrow(/The MCP server all failed/)
})

test('server-filesystem writes and reads', async () => {
  const root = scratch()
  const files = { command: 'node', args: [script('filesystem'), '.'], sandbox: false }
  const { call } = await bench({ files }, { root })
  await call('files__write_file', { path: 'a.txt', content: 'one\n' })
  expect(fs.readFileSync(`${root}/a.txt`, 'utf8')).toBe('one\n')
  expect(await call('files__read_text_file', { path: 'a.txt' })).toBe('one\n')
  await expect(call('files__read_text_file', { path: 'b.txt' })).rejects.toThrow(/ENOENT/)
})
