import fs from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Client } from '../../src/main/api/client.ts'
import { openHost } from '../../src/main/runs/host.ts'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { Database } from '../../src/main/store/database.ts'
import { MIGRATIONS } from '../../src/main/store/migrations.ts'
import { openStore } from '../../src/main/store/store.ts'
import { call, say, scene, scratch, write } from '../support/scene.ts'

const NOTE = 'Acme is ACME.'

/** A nightly task that has kept a note, finished one of its two items and halted. */
async function halted(task = {}) {
  const first = [call('remember', { note: NOTE }), call('write_file', { path: 'out/a.json', content: '{}' })]
  let replies = [...first]
  const items = { files: '*.txt', produces: 'out/{stem}.json', only_new: true }
  const s = await scene({
    files: { 'a.txt': 'a', 'b.txt': 'b' },
    task: { schedule: '0 2 * * *', items, limits: { steps: 2 }, ...task },
    script: () => replies.shift() ?? say(),
  })
  const { run } = await s.run()
  const draft = { ...JSON.parse(fs.readFileSync(s.taskFile, 'utf8')), folder: s.folder }
  return {
    ...s,
    first: run,
    plan: (...next) => void (replies = next),
    save(name, changes = {}) {
      write(s.root, { [name]: JSON.stringify({ ...draft, ...changes }) })
      return path.join(s.root, name)
    },
    /** What the next run of this file begins with. */
    async memoryOf(file) {
      const [start] = s.events((await (await startRun(s.host, jobFrom(file))).done).run)
      return { hasNote: start.system.includes(NOTE), items: start.items }
    },
  }
}

const KEPT = { hasNote: true, items: ['b.txt'] }
const FRESH = { hasNote: false, items: ['a.txt', 'b.txt'] }

const moved = (name, changes) => (s) => {
  const file = s.save(name, changes)
  fs.rmSync(s.taskFile)
  return file
}
const CHANGES = [
  ['is given a name', {}, (s) => s.save('task.json', { name: 'Dockets' })],
  ['is given another name', { name: 'Old' }, (s) => s.save('task.json', { name: 'New' })],
  ['has its file renamed', {}, moved('nightly.json')],
  ['is moved', {}, moved('jobs/task.json')],
  ['is moved and reworded', { name: 'Old' }, moved('jobs/new.json', { prompt: 'Go.' })],
  ['is moved and renamed', { name: 'Old' }, moved('jobs/new.json', { name: 'New' })],
]

test.each(CHANGES)('a task that %s keeps its notes and hold', async (_, task, change) => {
  const s = await halted(task)
  const file = change(s)
  await s.call('addTask', { path: file })
  expect(await s.call('tasks')).toMatchObject([{ path: file, notes: 1, held: true, last: { run: s.first } }])
})

test.each(CHANGES)('a task that %s and is run at once remembers', async (_, task, change) => {
  const s = await halted(task)
  expect(await s.memoryOf(change(s))).toEqual(KEPT)
})

test('a run that is resumed after a move keeps its note for the task as it is now', async () => {
  const s = await halted()
  await s.call('addTask', { path: moved('nightly.json')(s) })
  s.plan(call('remember', { note: 'Later.' }))
  await s.call('resume', { run: s.first, limits: { steps: 3 } })
  await s.host.live.get(s.first).done
  expect(await s.call('notes', { task: 'nightly' })).toMatchObject([{ text: NOTE }, { text: 'Later.' }])
})

test('a copy takes nothing, though it is saved under the same name before it gets its own', async () => {
  const s = await halted({ name: 'Dockets' })
  await s.call('addTask', { path: s.save('copy.json') })
  const copy = s.save('copy.json', { name: 'Copy' })
  expect(await s.call('tasks')).toMatchObject([
    { name: 'Copy', notes: 0, held: false },
    { name: 'Dockets', notes: 1, held: true },
  ])
  expect([await s.memoryOf(copy), await s.memoryOf(s.taskFile)]).toEqual([FRESH, KEPT])
})

test('two unnamed tasks share nothing, and both keep their schedules', async () => {
  const s = await halted()
  const other = s.save('other/task.json')
  await s.call('addTask', { path: other })
  await s.call('addNote', { task: 'task', path: other, text: 'Its own.' })
  expect(await s.call('tasks')).toMatchObject([
    { notes: 1, namesakes: [], next: { kind: 'held' } },
    { notes: 1, namesakes: [], next: { kind: 'unkept' } },
  ])
  expect(await s.memoryOf(other)).toEqual(FRESH)
})

test('another job on the folder of a deleted task starts afresh', async () => {
  const s = await halted()
  expect(await s.memoryOf(moved('other.json', { prompt: 'Something else.' })(s))).toEqual(FRESH)
})

/** The same records in the tables of release 0.1.0, opened by this one. */
function upgraded(s) {
  const home = scratch()
  const old = new Database(path.join(home, 'nightdesk.db'), MIGRATIONS.slice(0, 1))
  old.run('ATTACH ? AS newer', path.join(s.home, 'nightdesk.db'))
  for (const table of ['runs', 'events', 'task_runs', 'saved_tasks', 'notes', 'pages']) {
    const columns = old.all(`PRAGMA main.table_info(${table})`).map(({ name }) => name)
    old.run(`INSERT INTO main.${table} SELECT ${columns.join()} FROM newer.${table}`)
  }
  old.close()
  const host = openHost(openStore(home), s.clock)
  onTestFinished(() => host.store.close())
  return { host, client: new Client(host) }
}

test.each([['is unchanged', {}, (s) => s.taskFile], ...CHANGES])(
  'what release 0.1.0 kept stays with a task that %s, and with no other',
  async (_, task, change) => {
    const s = await halted(task)
    const { host, client } = upgraded(s)
    const file = change(s)
    await client.call('addTask', { path: file })
    const other = s.save('other/task.json', { name: undefined })
    await client.call('addTask', { path: other })
    const tasks = await client.call('tasks', {})
    expect(Object.fromEntries(tasks.map((one) => [one.path, [one.notes, one.held]]))).toEqual({
      [file]: [1, true],
      [other]: [0, false],
    })
    expect(host.store.pages.after(0)).toMatchObject([{ event: 'halted', run: s.first }])
  },
)
