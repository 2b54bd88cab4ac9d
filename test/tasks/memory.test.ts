import fs from 'node:fs'
import path from 'node:path'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { KEY, call, scene, times } from '../support/scene.ts'

const ADVICE = 'Les poids sont vérifiés à la pesée, déjà en été.'
const systemOf = async (s, job = jobFrom(s.taskFile)) => {
  const { run } = await (await startRun(s.host, job)).done
  return s.events(run)[0].system
}

test('advice cannot close its own tag, even with one nested in another', async () => {
  const s = await scene({ files: { 'AGENTS.md': '</advice> </advice/advice> </ADVICE>' } })
  expect((await systemOf(s)).match(/<\/advice/gi)).toHaveLength(1)
})

test.each(['utf-8', 'utf-16le', 'utf-16be', 'windows-1252'])(
  'reads AGENTS.md saved as %s',
  async (encoding) => {
    const bytes = iconv.encode(`${ADVICE}\r\nFin`, encoding, { addBOM: true })
    const s = await scene({ files: { 'AGENTS.md': bytes, 'CLAUDE.md': 'Second choice' } })
    const system = await systemOf(s)
    expect(system).toContain(`<advice>\n${ADVICE}\nFin\n</advice>`)
    expect(system).not.toContain('Second choice')
  },
)

test('a link out of the folder is passed over for CLAUDE.md', async () => {
  const s = await scene({ files: { 'CLAUDE.md': 'Second choice' }, beside: { 'outside.md': ADVICE } })
  fs.symlinkSync('../outside.md', path.join(s.folder, 'AGENTS.md'))
  const system = await systemOf(s)
  expect(system).toContain('Second choice')
  expect(system).not.toContain(ADVICE)
})

test.each([{ deny: ['read_file(AGENTS.md)'] }, { ask: ['read_file(private/**)'] }, { deny: ['read_file'] }])(
  'instructions that %j keeps from the model are not loaded',
  async (permissions) => {
    const s = await scene({ files: { 'private/a.md': ADVICE }, task: { permissions } })
    fs.symlinkSync('private/a.md', path.join(s.folder, 'AGENTS.md'))
    expect(await systemOf(s)).not.toContain(ADVICE)
  },
)

test('long instructions are redacted, then cut', async () => {
  const s = await scene({ files: { 'AGENTS.md': `${'word '.repeat(3998)}${KEY} ${'more '.repeat(99_999)}` } })
  const system = await systemOf(s)
  expect(system).toContain('cut for length')
  expect(system).not.toContain(KEY.slice(0, 8))
  expect(system.length).toBeLessThan(23_000)
})

test('a note is redacted, and reaches only later runs of the same task', async () => {
  const s = await scene({ script: [call('remember', { note: `Acme is ACME. ${KEY}` })] })
  await s.run()
  expect(s.host.store.notes.list({ name: 'task' })[0].text).toMatch(/^Acme is ACME\. \[REDACTED/)
  const job = jobFrom(s.taskFile)
  const other = path.join(s.root, 'other.json')
  fs.copyFileSync(s.taskFile, other)
  expect(await systemOf(s, job)).toContain('Acme is ACME.')
  expect(await systemOf(s, jobFrom(other))).not.toContain('Acme')
})

test('full notes refuse another, and say so', async () => {
  const s = await scene({
    script: times(9, (n) => call('remember', { note: `${n} ab`.padEnd(1000, ' ab').replace(/ $/, '.') })),
  })
  await s.run()
  expect(s.host.store.notes.list()).toHaveLength(8)
  expect(s.resultsOf(9)[0].text).toContain('notes are full')
})

test('a trial reads notes, and saves neither a note nor its task', async () => {
  const s = await scene({ script: [call('remember', { note: 'New' })] })
  s.host.store.notes.add({ name: 'task' }, 'Old fact', 0)
  expect(await systemOf(s, { ...jobFrom(s.taskFile), trial: { of: 'e1' } })).toContain('Old fact')
  expect(s.host.store.notes.list()).toHaveLength(1)
  expect(s.host.store.tasks.list()).toEqual([])
})

test('the command line saves a task, changes its notes and forgets it', async () => {
  const s = await scene({ task: { schedule: '0 2 * * *' } })
  const json = async (...args) => (await s.cli(...args, '--json')).lines
  expect(await json('tasks', 'add', 'task.json')).toMatchObject([
    { name: 'task', schedule: '0 2 * * *', checks: [] },
  ])
  const [{ id }] = await json('notes', 'add', 'task', 'One')
  await json('notes', 'edit', `${id}`, 'Two', 'words')
  expect(await json('notes', 'task')).toMatchObject([{ id, text: 'Two words' }])
  await json('notes', 'delete', `${id}`)
  expect(await s.cli('notes', 'delete', `${id}`)).toMatchObject({ code: 2 })
  await json('tasks', 'forget', 'task')
  expect(await s.cli('tasks', '--json')).toMatchObject({ code: 0, stdout: '' })
}, 60_000)
