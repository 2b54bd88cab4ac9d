import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { hooksFor } from '../../src/main/runs/hooks.ts'
import { resolvedTaskSchema } from '../../src/shared/task/task.ts'
import { fakeClock } from '../support/clock.ts'
import { KEY, scratch, until, write } from '../support/scene.ts'

afterEach(() => vi.unstubAllEnvs())

function bench(commands, limits = {}) {
  const root = scratch()
  const clock = fakeClock()
  const stop = new AbortController()
  const task = resolvedTaskSchema.parse({ name: 'a', folder: '.', prompt: 'Go.', hooks: commands, limits })
  const hooks = hooksFor(task, path.join(root, 'task.yaml'), clock)
  const gate = (input = {}) => hooks.beforeTool({ run: 'r1', tool: 'write_file', input }, stop.signal)
  const read = (name) =>
    fs.existsSync(path.join(root, name)) && fs.readFileSync(path.join(root, name), 'utf8')
  return { root, clock, stop, hooks, gate, read }
}

const isRunning = (pid) => /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid]).stdout.toString())

test('a hook hears the call in the folder of the task file, without the API key', async () => {
  vi.stubEnv('ANTHROPIC_API_KEY', KEY)
  vi.stubEnv('SHOP', 'north')
  const { gate, read } = bench({ before_tool: ['cat > heard', 'echo "$SHOP:$ANTHROPIC_API_KEY" > env'] })
  expect(await gate({ path: '$(größe)' })).toBeUndefined()
  expect(JSON.parse(read('heard'))).toEqual({ run: 'r1', tool: 'write_file', input: { path: '$(größe)' } })
  expect(read('env')).toBe('north:\n')
})

test.each([
  ['echo unseen; echo code freeze >&2; exit 2', /exited with 2: code freeze$/],
  [String.raw`printf 'the caf\351 is closed' >&2; exit 2`, /the café is closed$/],
  ['./missing.sh', /127.*missing\.sh/],
  ['kill -9 $$', /SIGKILL/],
  ['yes word | head -c 300000 >&2; exit 1', /^[^]{1900,2100}cut short\)$/],
  ['true\0', /could not start/],
])('%j blocks the call, and later hooks do not run', async (command, message) => {
  const { gate, read } = bench({ before_tool: [command, 'echo x > later'] })
  expect(await gate()).toMatch(message)
  expect(read('later')).toBe(false)
})

test('a hook whose folder has gone blocks the call', async () => {
  const { gate, root } = bench({ before_tool: 'true' })
  fs.rmdirSync(root)
  expect(await gate()).toMatch(/could not start/)
})

test.each([
  [{}, ({ clock }) => clock.advance(60_000), /within 1m/],
  [{ tool_time: '2s' }, ({ clock }) => clock.advance(2000), /within 2s/],
  [{}, ({ stop }) => stop.abort(), /ended with the run/],
])('a hook that hangs is ended with its children (%#)', async (limits, interrupt, message) => {
  const setup = bench({ before_tool: 'sleep 300 & echo $! > pid; wait' }, limits)
  const blocked = setup.gate()
  const pid = (await until(() => setup.read('pid'))).trim()
  expect(isRunning(pid)).toBe(true)
  interrupt(setup)
  expect(await blocked).toMatch(message)
  await until(() => !isRunning(pid))
})

test.each([0, 1])('a hook that exits %i may ignore its input and leave a child behind', async (code) => {
  const child = 'for i in $(seq 600); do [ -e go ] && break; sleep 0.1; done; echo late >&2; echo x > done'
  const { gate, root, read } = bench({ before_tool: `(${child}) & echo no >&2; exit ${code}` })
  const blocked = await gate({ content: 'x'.repeat(2_000_000) })
  write(root, { go: '' })
  expect(blocked).toBe(code ? 'A hook blocked this call. It exited with 1: no' : undefined)
  await until(() => read('done'))
})

test('every on_stop hook runs, and failures are reported', async () => {
  const { hooks, read } = bench({ on_stop: ['echo no mail >&2; exit 1', 'cat > heard'] })
  expect(await hooks.onStop({ reason: 'answered' })).toEqual([
    'The on_stop hook number 1 exited with 1: no mail',
  ])
  expect(JSON.parse(read('heard'))).toEqual({ reason: 'answered' })
})
