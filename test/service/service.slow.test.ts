// The built service and background runs, as processes of their own.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { expect, onTestFinished, test } from 'vitest'
import { openBackground } from '../../src/main/api/background.ts'
import { packagePath } from '../../src/main/package-paths.ts'
import { stopRuns } from '../support/background.ts'
import { KEY, call, scene, until, write } from '../support/scene.ts'
import { serve } from '../support/server.ts'

const WAITS = { files: { a: '1' }, script: [call('delete_file', { path: 'a' })] }

/** Started with no key, as the system would start it. */
async function startService(s, root = packagePath()) {
  const child = spawn(process.execPath, [path.join(root, 'bin/nightdesk.js'), 'service', 'run', '--json'], {
    env: { PATH: '/usr/bin:/bin', HOME: s.root, NIGHTDESK_HOME: s.home },
  })
  const exited = once(child, 'exit')
  onTestFinished(async () => {
    child.kill('SIGKILL')
    await exited
    await stopRuns(s.home)
  })
  const lines = []
  createInterface(child.stdout).on('line', (line) => lines.push(JSON.parse(line)))
  await until(async () => (await s.call('service')).pid)
  return { child, lines, exited }
}

const giveKey = (s, more = '') =>
  write(s.home, {
    'service.env': `export ANTHROPIC_API_KEY="${KEY}"\r\nANTHROPIC_BASE_URL=${s.api.url}\r\n${more}`,
  })

async function interruptedRun(s) {
  const live = await s.start()
  await s.approval()
  live.halt({ reason: 'interrupted', detail: 'The power went.' })
  return (await live.done).run
}

async function approveToTheEnd(s, run) {
  await s.call('decide', { id: (await s.approval()).id, choice: 'approve' })
  await until(async () => (await s.call('summary', { run })).reason === 'answered')
}

test('a home has one service, and a task is told what that one lacks', async () => {
  const s = await scene({
    task: {
      schedule: '0 2 1 1 *',
      commands: { env: { A: '${TOKEN}', B: '${OTHER:-none}' } },
      done_when: [{ command: 'cd . && only-mine -q | cat' }],
    },
    env: { TOKEN: 'the console has it' },
  })
  const { child } = await startService(s)
  expect(await s.cli('service', 'run')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`as process ${child.pid}`),
  })
  expect((await s.cli('tasks', 'add', s.taskFile, '--json')).summary.lacks).toEqual(
    ['no key for anthropic', 'variable TOKEN', 'variable ANTHROPIC_BASE_URL', 'has no only-mine.'].map(
      (text) => expect.stringContaining(text),
    ),
  )

  fs.writeFileSync(path.join(s.root, 'only-mine'), '', { mode: 0o755 })
  giveKey(s, `TOKEN=abc\nPATH=${s.root}:$PATH`)
  expect(await s.call('serviceLacks', { path: s.taskFile })).toEqual([])

  const commands = { setup: 'an-installer' }
  const draft = {
    ...JSON.parse(fs.readFileSync(s.taskFile, 'utf8')),
    commands,
    done_when: [{ command: 'installed' }],
  }
  expect(await s.call('serviceLacks', { path: s.taskFile, draft })).toEqual([
    expect.stringContaining('has no an-installer.'),
  ])
})

test('--detach brings a refusal back, and otherwise leaves the run going', async () => {
  const s = await scene(WAITS)
  onTestFinished(() => stopRuns(s.home))
  const { run } = (await s.cli('run', s.taskFile, '--detach', '--json')).summary
  expect(await s.cli('run', s.taskFile, '--detach')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`in use by run ${run}`),
  })
  await approveToTheEnd(s, run)
})

test('an upgrade is taken up, and a run in flight ends and pages without its old files', async () => {
  const pager = await serve()
  const s = await scene({
    ...WAITS,
    task: { resume_interrupted: true, limits: { steps: 1 }, notify: { webhook: pager.url } },
  })
  const program = path.join(s.root, 'program')
  function installCopy(version) {
    for (const part of ['bin', 'out', 'resources'])
      fs.cpSync(packagePath(part), path.join(program, part), { recursive: true })
    fs.symlinkSync(packagePath('node_modules'), path.join(program, 'node_modules'))
    write(program, { 'package.json': JSON.stringify({ type: 'module', version }) })
  }
  installCopy('1.0.0')
  giveKey(s)
  const run = await interruptedRun(s)
  const { child, lines } = await startService(s, program)
  await s.approval()

  fs.rmSync(program, { recursive: true })
  installCopy('2.0.0')
  await until(() => lines.some(({ version }) => version === '2.0.0'))
  expect(await s.call('service')).toMatchObject({ pid: child.pid, version: '2.0.0' })

  child.kill('SIGKILL')
  fs.rmSync(path.join(program, 'out'), { recursive: true })
  await s.call('decide', { id: (await s.approval()).id, choice: 'approve' })
  await until(() => pager.hits.some(({ body }) => String(body).includes('step_limit')))
  expect(s.events(run).filter(({ type }) => type === 'run.resumed')).toHaveLength(1)
  expect(s.exists('a')).toBe(false)
})

test('a service whose store a newer Nightdesk has taken pages, and ends', async () => {
  const pager = await serve()
  const s = await scene({ settings: { notify: { webhook: pager.url } } })
  const { exited } = await startService(s)
  const [{ user_version: version }] = s.host.store.db.all('PRAGMA user_version')
  s.host.store.db.run(`PRAGMA user_version = ${version + 1}`)
  expect((await exited)[0]).toBe(2)
  s.host.store.db.run(`PRAGMA user_version = ${version}`)
  expect(String(pager.hits[0].body)).toContain('A newer Nightdesk')
})

test("a console's runs share a process while they overlap, and outlive it", async () => {
  const s = await scene({
    files: { a: '1' },
    script: ({ results }) => (results.length ? { text: 'Done.' } : WAITS.script[0]),
  })
  onTestFinished(() => stopRuns(s.home))
  const tasks = ['one', 'two', 'three'].map((name) => {
    write(s.root, { [`${name}/a`]: '1', [`${name}.yaml`]: `{folder: ${name}, prompt: Tidy.}` })
    return path.join(s.root, `${name}.yaml`)
  })
  const { pid } = process
  const children = () => fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? []
  const before = children()
  const added = () => children().filter((child) => !before.includes(child))
  const background = openBackground({ home: s.home })
  const start = async (file) => (await background.start({ method: 'startTask', input: { path: file } })).run

  const runs = await Promise.all(tasks.slice(0, 2).map(start))
  await expect(start(tasks[0])).rejects.toThrow(`in use by run ${runs[0]}`)
  expect(added()).toHaveLength(1)
  await stopRuns(s.home)
  // Each refusal closes its process, so the next order meets one that is on its way out.
  for (let tries = 0; tries < 3; tries++) await expect(start('missing.yaml')).rejects.toThrow(/missing.yaml/)
  const last = await start(tasks[2])
  background.close()
  await approveToTheEnd(s, last)
  await until(() => added().length === 0)
})
