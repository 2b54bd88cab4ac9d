import fs from 'node:fs'
import { expect, test } from 'vitest'
import { call, fresh, scene, until, write } from '../support/scene.ts'

test('a run in one process is listed, approved and shown from others', async () => {
  const s = await scene({ files: { 'old.csv': 'x' }, script: [call('delete_file', { path: 'old.csv' })] })
  const running = s.launch('run', 'task.json', '--json')
  await s.approval()
  const [asked] = (await s.cli('approvals', '--json')).lines
  expect(asked).toMatchObject({
    tool: 'delete_file',
    input: { path: 'old.csv' },
    preview: expect.stringContaining('old.csv'),
  })
  expect((await s.cli('--json', 'show', asked.run.slice(0, 5))).summary.status).toBe('waiting')
  expect((await s.cli('approve', asked.id)).code).toBe(0)
  expect(await s.cli('deny', asked.id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already decided'),
  })
  const { code, summary } = await running.done
  expect([code, summary.reason, s.exists('old.csv')]).toEqual([0, 'answered', false])
  expect((await s.cli('runs', '--json')).lines).toEqual([summary])
})

test.each(['stop', 'SIGINT'])('%s ends a run in the middle of a reply', async (how) => {
  const s = await scene({ script: [{ fault: 'stall' }] })
  const { child, done } = s.launch('run', 'task.json', '--json')
  await until(() => s.api.turns.length === 1)
  if (how === 'stop') await s.cli('stop', s.host.reader.cards()[0].run)
  else child.kill(how)
  expect(await done).toMatchObject({ code: 3, summary: { reason: 'stopped' } })
})

test('a run outlives the reader of its output', async () => {
  const s = await scene({ task: { limits: { steps: 20 } }, script: fresh })
  const { child, done } = s.launch('run', 'task.json')
  child.stdout.destroy()
  await done.catch(() => until(() => child.exitCode !== null))
  expect(s.host.reader.cards()).toMatchObject([{ reason: 'step_limit', steps: 20 }])
})

test("a model's text cannot send the terminal commands", async () => {
  const s = await scene({ script: [{ text: 'Fine\u001b[2J\u202e' }] })
  expect((await s.cli('run', 'task.json')).stdout).toContain('Fine⟨U+001B⟩[2J⟨U+202E⟩')
})

test('a saved log verifies however it was saved, and not once it is changed', async () => {
  const s = await scene({ files: { a: 'Seán owes 310.00' }, script: [call('read_file', { path: 'a' })] })
  const { run, head } = await s.run()
  const { stdout: log } = await s.cli('log', run)
  const logs = {
    'plain.jsonl': [log, 0],
    'powershell.jsonl': [Buffer.from(`\ufeff${log.replaceAll('\n', '\r\n')}`, 'utf16le'), 0],
    'edited.jsonl': [log.replace('310.00', '910.00'), 3],
    'cut.jsonl': [log.slice(0, log.lastIndexOf('{"v"')), 3],
    'empty.jsonl': ['', 3],
  }
  for (const [name, [content, code]] of Object.entries(logs)) {
    write(s.root, { [name]: content })
    expect([name, (await s.cli('verify', name, '--head', head)).code]).toEqual([name, code])
  }
})

test.each([
  [{ env: { ANTHROPIC_API_KEY: '' } }, ['run', 'task.json'], /ANTHROPIC_API_KEY/],
  [{ task: { model: 'homebrew', price: undefined } }, ['run', 'task.json'], /no price/],
  [{ task: { folder: 'nowhere' } }, ['run', 'task.json'], /nowhere/],
  [{}, ['run', 'missing.yaml'], /missing\.yaml/],
  [{}, ['show', 'ffff'], /No run/],
  [{}, ['rnu'], /Did you mean/],
  [{}, ['example', 'invoices', '.'], /already exists/],
])('%j %j is refused with its cause, and nothing starts', async (setting, args, cause) => {
  const s = await scene(setting)
  expect(await s.cli(...args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(cause) })
  expect([s.api.turns, s.host.reader.cards()]).toEqual([[], []])
})

test('doctor names a broken settings file', async () => {
  const s = await scene()
  fs.writeFileSync(`${s.home}/settings.yaml`, 'prises: {a: 1}')
  const { code, lines } = await s.cli('doctor', '--json')
  expect([code, lines[0]]).toEqual([
    3,
    { name: 'Settings', status: 'failed', detail: expect.stringContaining('prises') },
  ])
})

test('the list of examples keeps each name apart from its description', async () => {
  const s = await scene()
  expect((await s.cli('example')).stdout).toMatch(/^dockets-one-by-one +Reads/m)
})

test('only a start says which files are new', async () => {
  const s = await scene({
    files: { 'a.txt': 'a' },
    task: { items: { files: '*.txt', renamed_to: '^b', only_new: true } },
    script: [call('move_file', { from: 'a.txt', to: 'b.txt' })],
  })
  const { stdout } = await s.cli('run', s.taskFile)
  expect(stdout).toContain('1 file is new')
  const [, run] = /^Run (\w+)\./m.exec(stdout) ?? []
  const resumed = await s.cli('resume', run, '--note', 'Look again.')
  expect(resumed.stdout).toContain(`Run ${run}.`)
  expect(resumed.stdout).not.toContain('is new')
})
