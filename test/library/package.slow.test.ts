// The build, as another project that depends on it sees it.
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { packagePath } from '../../src/main/package-paths.ts'
import { PRICE } from '../support/api.ts'
import { KEY, call, say, scene, write } from '../support/scene.ts'

async function project(options) {
  const s = await scene(options)
  fs.mkdirSync(path.join(s.root, 'node_modules'))
  fs.symlinkSync(packagePath(), path.join(s.root, 'node_modules/nightdesk'))
  fs.symlinkSync(packagePath('node_modules/zod'), path.join(s.root, 'node_modules/zod'))
  const env = {
    PATH: process.env.PATH,
    NIGHTDESK_HOME: s.home,
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: s.api.url,
  }
  return { ...s, node: (...args) => promisify(execFile)(process.execPath, args, { cwd: s.root, env }) }
}

test('the example runs with no key, and is the one in the manual', async () => {
  const s = await project()
  fs.cpSync('examples/library', path.join(s.root, 'example'), { recursive: true })
  expect((await s.node('example/main.mjs')).stdout).toMatch(/^answered The order/)
  const [{ run, ok }] = await s.call('runs')
  expect([ok, s.api.turns.length]).toEqual([true, 0])
  expect(s.events(run).findLast(({ type }) => type === 'call.finished').text).toBe('12 crates')
  expect(fs.readFileSync('docs/library.md', 'utf8')).toContain(
    fs.readFileSync('examples/library/main.mjs', 'utf8'),
  )
})

test('a dozen runs at once leave the program as it was, print nothing and let it exit', async () => {
  const s = await project({ script: ({ results }) => (results.length > 0 ? say() : call('stock')) })
  write(s.root, {
    'program.mjs': `
      import assert from 'node:assert'
      import fs from 'node:fs'
      import { registerHooks } from 'node:module'
      import tls from 'node:tls'
      registerHooks({ resolve: (name, context, next) => (assert.notEqual(name, 'electron'), next(name, context)) })
      const globals = () => ({
        names: Object.getOwnPropertyNames(globalThis).filter((name) => !name.startsWith('__zod')),
        listeners: process.eventNames().map((name) => [name, process.listenerCount(name)]),
        process: [{ ...process.env }, process.cwd(), process.umask(), process.exitCode, process.noAsar],
        shared: [{ ...console }, fetch, Error.stackTraceLimit, tls.getCACertificates('default')],
      })
      const before = globals()
      const { runTask } = await import('nightdesk')
      const { signal } = new AbortController()
      const start = (folder, run, options) => {
        fs.mkdirSync(folder)
        const task = { folder, prompt: 'Work.', price: ${JSON.stringify(PRICE)}, hooks: { on_stop: 'exit 1' } }
        const tools = { stock: { description: 'Look up stock', input: {}, run } }
        return runTask(task, { tools, signal, onApproval: () => true, ...options })
      }
      const stop = new AbortController()
      const summaries = await Promise.all([
        start('hangs', () => new Promise(() => stop.abort()), { signal: stop.signal }),
        ...Array.from({ length: 11 }, (_, n) => start('f' + n, (_, { folder }) => fs.writeFileSync(folder + '/a', ''))),
      ])
      assert.deepEqual(summaries.map(({ reason, changed }) => reason + changed), ['stopped0', ...Array(11).fill('answered1')])
      assert.deepEqual(globals(), before)`,
  })
  expect(await s.node('program.mjs')).toEqual({ stdout: '', stderr: '' })
})

test.each([
  ['nodenext', 'nodenext'],
  ['preserve', 'bundler'],
])('a strict consumer compiles with module %s', async (module, moduleResolution) => {
  const s = await project()
  const compilerOptions = {
    module,
    moduleResolution,
    target: 'es2022',
    strict: true,
    noEmit: true,
    types: [],
  }
  write(s.root, {
    'consumer.mts': fs.readFileSync('test/library/consumer.mts'),
    'tsconfig.json': JSON.stringify({ compilerOptions, files: ['consumer.mts'] }),
  })
  const { stdout } = await s.node(packagePath('node_modules/typescript/bin/tsc')).catch((failure) => failure)
  expect(stdout).toBe('')
})

test("the package's files can still be named one by one", async () => {
  const s = await project()
  const files = ['package.json', 'bin/nightdesk.js', 'out/main/cli.js', 'resources/task.schema.json']
  const names = [...files, ...files.map((file) => file.replace(/\.\w+$/, ''))]
  const { stdout } = await s.node(
    '-p',
    `${JSON.stringify(names)}.map((name) => require.resolve('nightdesk/' + name)).join()`,
  )
  expect(stdout.trim().split(',')).toEqual([...files, ...files].map((file) => packagePath(file)))
})
