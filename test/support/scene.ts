// A folder, a task on it, a store and a stand-in API, all in a scratch folder that goes with the test.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { text as readText } from 'node:stream/consumers'
import { expect, onTestFinished, vi } from 'vitest'
import { Client } from '../../src/main/api/client.ts'
import { packagePath } from '../../src/main/package-paths.ts'
import { closeHost, openHost } from '../../src/main/runs/host.ts'
import { STOPPED } from '../../src/main/runs/operator.ts'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { openStore } from '../../src/main/store/store.ts'
import { PRICE, startApi } from './api.ts'
import { startChat } from './chat.ts'
import { fakeClock } from './clock.ts'

export const KEY = 'dummy-key-0123456789'
export const OFFICE_KEY = 'office-key-9876543210'
export const CLI = packagePath('src/main/cli/main.ts')
/** Spares each process of the command line from stripping and compiling the same source again. */
const NODE_COMPILE_CACHE = packagePath('node_modules/.cache/tests')

export const call = (tool, input = {}) => ({ calls: [[tool, input]] })
export const say = (text = 'Done.') => ({ text })
/** A step that has never been seen before. */
export const fresh = ({ n }) => call('write_file', { path: `out/file-${n}.txt`, content: `line ${n}` })
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i + 1))
export const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 25 })

export function write(root, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true })
    fs.writeFileSync(path.join(root, name), content)
  }
}

export function scratch() {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'nightdesk-test-')))
  onTestFinished(() => fs.promises.rm(root, { recursive: true, force: true, maxRetries: 5 }))
  return root
}

/** The command line in a process of its own. */
function spawnCli(args, cwd, env) {
  const child = spawn(process.execPath, ['--no-warnings', CLI, ...args], {
    cwd,
    env: { ...env, NODE_COMPILE_CACHE },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  onTestFinished(() => void child.kill('SIGKILL'))
  const done = Promise.all([readText(child.stdout), readText(child.stderr), once(child, 'exit')]).then(
    ([stdout, stderr, [code]]) => {
      const lines = args.includes('--json')
        ? stdout
            .split('\n')
            .filter(Boolean)
            .map((line) => JSON.parse(line))
        : []
      return { code, stdout, stderr, lines, summary: lines.at(-1) }
    },
  )
  return { done, child }
}

/**
 * `beside` goes next to the task file. Runs in this process use `clock`; the command line uses the real one.
 * With `chat`, the options of `startChat`, the task's provider is `office` and speaks Chat Completions.
 */
export async function scene({
  files = {},
  beside = {},
  task = {},
  script = [],
  summaries = [],
  window = Infinity,
  settings = {},
  env = {},
  chat = null,
  clock = fakeClock(),
} = {}) {
  const api = await (chat
    ? startChat(script, { summaries, window, ...chat })
    : startApi(script, { summaries, window }))
  if (chat) {
    task = { provider: 'office', model: 'small-model', ...task }
    settings = { providers: { office: { api: 'openai', url: api.url, key: '${OFFICE_KEY}' } }, ...settings }
    env = { OFFICE_KEY, ...env }
  }
  const root = scratch()
  const [folder, home, taskFile] = ['folder', 'data', 'task.json'].map((name) => path.join(root, name))
  for (const made of [folder, home]) fs.mkdirSync(made)
  write(folder, files)
  write(root, {
    ...beside,
    'task.json': JSON.stringify({ folder: 'folder', prompt: 'Do the job.', price: PRICE, ...task }),
  })
  write(home, { 'settings.yaml': JSON.stringify(settings) })

  const variables = { NIGHTDESK_HOME: home, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: api.url, ...env }
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value)
  const host = openHost(openStore(home, 300), clock)
  onTestFinished(async () => {
    await closeHost(host, STOPPED)
    api.close()
    vi.unstubAllEnvs()
  })

  const client = new Client(host)
  const start = async () => startRun(host, jobFrom(taskFile))
  const launch = (...args) =>
    spawnCli(args, root, { PATH: process.env.PATH, HOME: path.join(root, 'user'), ...variables })
  return {
    root,
    folder,
    home,
    taskFile,
    api,
    host,
    /** A method of the API, as the command line and the console call it. */
    call: (method, input = {}) => client.call(method, input),
    clock,
    start,
    /** Runs to the end in this process, and checks that the API accepted every request. */
    async run() {
      const summary = await (await start()).done
      expect(api.rejected).toEqual([])
      return summary
    },
    launch,
    cli: (...args) => launch(...args).done,
    /** One that a live run is waiting on. */
    approval: () => until(() => host.reader.approvals().find(({ isInterrupted }) => !isInterrupted)),
    events: (run) => [...host.store.log.events(run)],
    read: (name) => fs.readFileSync(path.join(folder, name), 'utf8'),
    exists: (name) => fs.existsSync(path.join(folder, name)),
    /** What the model was told about the calls in its reply number n. */
    resultsOf: (n) => api.turns[n].results,
  }
}
