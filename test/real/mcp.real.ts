// The reference MCP servers, configured as their READMEs say, in whole runs of the command line.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import path from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { packagePath } from '../../src/main/package-paths.ts'
import { call, say, scene, scratch } from '../support/scene.ts'
import { installPeer } from './install.ts'
import { office } from './office.ts'
import { npmRegistry, pythonIndex } from './package-servers.ts'
import { freePort } from './serve.ts'

const UV = { name: 'uv', version: '0.12.21' }
const PYTHON_SERVERS = ['mcp-server-time==2026.10.19', 'mcp-server-git==2026.10.19']
const permissions = { allow: ['mcp__*'] }
const npx = (name, ...args) => ({
  command: 'npx',
  args: ['-y', `@modelcontextprotocol/server-${name}`, ...args],
})
const echo = (message) => call('mcp__all__echo', { message })

/** What the model was told about each call. */
async function resultsOf(s, calls) {
  const { summary, stderr } = await s.cli('run', s.taskFile, '--json')
  expect(summary?.reason ?? stderr).toBe('answered')
  return Array.from({ length: calls }, (_, n) => s.resultsOf(n + 1)[0].text)
}

async function refusalOf(options) {
  const s = await scene(options)
  const { code, stderr } = await s.cli('run', s.taskFile)
  expect([code, s.api.turns]).toEqual([2, []])
  return stderr
}

describe('npx -y', () => {
  test('with no way to its registry, it is refused with the cures', async () => {
    const { url, hits } = await npmRegistry()
    const all = { ...npx('everything'), env: { npm_config_registry: url } }
    const refusal = await refusalOf({ task: { mcpServers: { all } } })
    expect(refusal).toMatch(/npx downloads its package.*commands\.setup.*sandbox: false/)
    expect(refusal).toContain(`Add ${new URL(url).host} to commands.hosts`)
    expect(hits).toEqual([])
  })

  test('a misspelt package is not blamed on the sandbox', async () => {
    const { url } = await npmRegistry()
    const all = { ...npx('everthing'), env: { npm_config_registry: url } }
    const refusal = await refusalOf({
      task: { mcpServers: { all }, commands: { hosts: [new URL(url).host] } },
    })
    expect(refusal).toContain('The registry has no such package')
    expect(refusal).not.toContain('commands.hosts')
  })

  test('commands.hosts lets everything, filesystem and memory start in the sandbox', async () => {
    const { url } = await npmRegistry()
    const env = { npm_config_registry: url }
    const mcpServers = {
      all: { ...npx('everything'), env },
      files: { ...npx('filesystem', '${workspaceFolder}'), env },
      memory: { ...npx('memory'), env: { ...env, MEMORY_FILE_PATH: '${workspaceFolder}/memory.jsonl' } },
    }
    const entities = [{ name: 'Shelf 4', entityType: 'place', observations: ['is full'] }]
    const s = await scene({
      task: { mcpServers, permissions, commands: { hosts: [new URL(url).host] } },
      script: [
        echo('night'),
        call('mcp__files__write_file', { path: 'a.txt', content: 'one' }),
        call('mcp__memory__create_entities', { entities }),
        say(),
      ],
    })
    expect((await resultsOf(s, 3))[0]).toContain('Echo: night')
    expect([s.read('a.txt'), s.read('memory.jsonl')]).toEqual(['one', expect.stringContaining('is full')])
    expect(JSON.stringify(s.api.turns[0])).toMatch(/MCP server all.*Everything Server/)
  })

  test.for([true, false])(
    "it goes through an office's proxy and trusts its authority, with sandbox: %s",
    async (sandbox) => {
      const [proxy, registry] = [await office(), 'https://hub.office.test']
      proxy.servers.hub = (await npmRegistry(registry)).url
      const memory = { ...npx('memory'), env: { npm_config_registry: registry }, sandbox }
      const s = await scene({
        env: { ...proxy.env, HOME: scratch() },
        task: { mcpServers: { memory }, permissions, commands: { hosts: ['hub.office.test'] } },
        script: [call('mcp__memory__read_graph'), say()],
      })
      expect((await resultsOf(s, 1))[0]).toContain('entities')
      expect(new Set(proxy.asked())).toEqual(new Set(['CONNECT hub.office.test:443']))
    },
  )

  test('after commands.setup has installed it, it needs no registry', async () => {
    const { url, hits } = await npmRegistry()
    const setup = `npm install --no-audit --registry ${url} @modelcontextprotocol/server-everything`
    const all = { ...npx('everything'), env: { npm_config_registry: `${url}/unused/` } }
    const s = await scene({
      task: { mcpServers: { all }, permissions, commands: { hosts: [new URL(url).host], setup } },
      script: [echo('night'), say()],
    })
    expect((await resultsOf(s, 1))[0]).toContain('Echo: night')
    expect(hits.filter((hit) => hit.url.includes('unused'))).toEqual([])
  })

  test('with sandbox: false it uses your registry, and ${HOME} is no secret', async () => {
    const [{ url }, HOME] = [await npmRegistry(), scratch()]
    const s = await scene({
      env: { HOME, npm_config_registry: url },
      task: { mcpServers: { files: { ...npx('filesystem', '${HOME}'), sandbox: false } }, permissions },
      script: [call('mcp__files__list_allowed_directories'), say()],
    })
    expect((await resultsOf(s, 1))[0]).toContain(HOME)
  })
})

test('uvx is refused with the cures, and then time and git work', async () => {
  const [programs, { url }] = [await installPeer(UV), await pythonIndex(PYTHON_SERVERS)]
  const uvx = (...args) => ({ command: 'uvx', args, env: { UV_DEFAULT_INDEX: url } })
  const env = { PATH: [programs, process.env.PATH].join(path.delimiter) }
  const time = uvx('mcp-server-time')
  const { host } = new URL(url)
  expect(await refusalOf({ env, task: { mcpServers: { time } } })).toContain(`Add ${host} to commands.hosts`)
  const misspelt = { mcpServers: { time: uvx('mcp-server-tim') }, commands: { hosts: [host] } }
  expect(await refusalOf({ env, task: misspelt })).toContain('The registry has no such package')

  const mcpServers = {
    time,
    git: uvx('mcp-server-git', '--repository', '.'),
    loose: { ...time, sandbox: false },
  }
  const noon = { source_timezone: 'UTC', time: '12:00', target_timezone: 'Asia/Tokyo' }
  const s = await scene({
    env,
    files: { 'new.txt': '' },
    task: { mcpServers, permissions, commands: { hosts: [host] } },
    script: [
      call('mcp__time__convert_time', noon),
      call('mcp__git__git_status', { repo_path: '.' }),
      call('mcp__loose__convert_time', noon),
      say(),
    ],
  })
  execFileSync('git', ['init', '--quiet', s.folder])
  expect(await resultsOf(s, 3)).toEqual(
    ['T21:00', 'new.txt', 'T21:00'].map((part) => expect.stringContaining(part)),
  )
})

/** The server has no setting for its address, and would listen on every interface. */
const ON_LOOPBACK = `data:text/javascript,${encodeURIComponent(`
  import { Server } from 'node:net'
  const { listen } = Server.prototype
  Server.prototype.listen = function (port) {
    return listen.call(this, port, '127.0.0.1', () => process.send('ready'))
  }`)}`

async function everything(transport, port) {
  const program = packagePath('node_modules/.bin/mcp-server-everything')
  const child = spawn(process.execPath, ['--import', ON_LOOPBACK, program, transport], {
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    env: { PORT: String(port) },
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  await once(child, 'message')
  return async () => {
    child.kill('SIGKILL')
    await once(child, 'exit')
  }
}

test.for([
  ['streamableHttp', '/mcp', 'http'],
  ['sse', '/sse', 'sse'],
  ['sse', '/sse', undefined],
])('everything over %s at %s, as type %s, outlives a restart', async ([transport, route, type]) => {
  const port = await freePort()
  const stop = await everything(transport, port)
  const script = async ({ n }) => {
    if (n !== 2) return n === 1 ? echo('before') : say()
    await stop()
    await everything(transport, port)
    return echo('after')
  }
  const s = await scene({
    task: { mcpServers: { all: { type, url: `http://127.0.0.1:${port}${route}` } }, permissions },
    script,
  })
  const [before, after] = await resultsOf(s, 2)
  expect(before).toContain('Echo: before')
  expect(after).toMatch(/Echo: after\n.*a new one was opened/)
})
