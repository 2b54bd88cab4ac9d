import fs from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import { reportMarkdown } from '../../src/main/cli/report-markdown.ts'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { DAY } from '../../src/shared/text/units.ts'
import { PRICE } from '../support/api.ts'
import { call, say, scene, times, write } from '../support/scene.ts'

const PRODUCE = { files: '*.txt', produces: 'out/{stem}.json' }
const RENAME = { files: '*.txt', renamed_to: '^done-' }
const IN_PLACE = { files: '*.txt' }
const FILES = { 'a.txt': 'one', 'b.txt': 'two' }

const read = (name) => call('read_file', { path: name })
const put = (name, content) => call('write_file', { path: name, content })
const produce = (stem, content = '{}') => [read(`${stem}.txt`), put(`out/${stem}.json`, content)]
const rename = (stem) => [
  read(`${stem}.txt`),
  call('move_file', { from: `${stem}.txt`, to: `done-${stem}.txt` }),
]
const edit = (stem) => [read(`${stem}.txt`), put(`${stem}.txt`, `${stem}, edited`)]
const giveUp = (stem) => call('report_unknown', { item: `${stem}.txt`, why: 'It is smudged.' })
const HALT = call('report_blocked', { why: 'No more tonight.' })

/** `night` runs the task on these replies. `next` gives the items of a run that does nothing. */
async function nights(items, { files = FILES, task = {}, ...more } = {}) {
  let replies = []
  const settings = { ...task, items: { only_new: true, max_unknown: 1, ...items } }
  const s = await scene({ files, task: settings, script: () => replies.shift() ?? say(), ...more })
  const draft = { folder: 'folder', prompt: 'Do the job.', price: PRICE, ...settings }
  const plan = (...steps) => void (replies = steps.flat())
  async function night(steps = [], file = s.taskFile) {
    plan(...steps)
    return (await startRun(s.host, jobFrom(file))).done
  }
  return {
    ...s,
    draft,
    plan,
    night,
    save(name, changes = {}) {
      write(s.root, { [name]: JSON.stringify({ ...draft, ...changes }) })
      return path.join(s.root, name)
    },
    next: async (file = s.taskFile) =>
      s.events(
        (
          await night(
            times(3, () => HALT),
            file,
          )
        ).run,
      )[0].items,
    undo: ({ run }, request = {}) => s.call('undo', { run, unseen: true, ...request }),
  }
}

const KINDS = [
  ['produces an output', PRODUCE, produce, 'a.txt'],
  ['is renamed within the glob', RENAME, rename, 'done-a.txt'],
  ['is changed in place', IN_PLACE, edit, 'a.txt'],
]

test.each(KINDS)('an item that %s is skipped until it changes', async (_, items, work, kept) => {
  const s = await nights(items)
  expect((await s.night([work('a'), work('b')])).reason).toBe('verified')
  fs.utimesSync(path.join(s.folder, kept), 5, 5)
  expect(await s.next()).toEqual([])
  write(s.folder, { [kept]: 'another', 'copy.txt': s.read(kept) })
  expect(new Set(await s.next())).toEqual(new Set([kept, 'copy.txt']))
})

test.each(KINDS)('an item that %s is new again for as long as that is undone', async (_, items, work) => {
  const s = await nights(items)
  const first = await s.night([work('a'), work('b')])
  expect(await s.next()).toEqual([])
  await s.undo(first, { toStep: 2 })
  expect(await s.next()).toEqual(['b.txt'])
  await s.undo(first, { toStep: 4 })
  expect(await s.next()).toEqual([])
  await s.undo(first)
  expect(await s.next()).toEqual(['a.txt', 'b.txt'])
})

test.each(KINDS)('a staged item that %s counts once it is applied', async (_, items, work) => {
  const s = await nights(items, { task: { staged: true } })
  const { run } = await s.night([work('a'), HALT])
  expect(await s.next()).toEqual(['a.txt', 'b.txt'])
  await s.call('apply', { run, unseen: true })
  expect(await s.next()).toEqual(['b.txt'])
})

test.each([
  ['a plain task', {}, {}],
  ['a staged task', {}, { staged: true }],
  ['items that are worked separately', { separately: true }, {}],
])('a quiet night of %s needs no model or check, and can be resumed', async (_, items, task) => {
  const done_when = [{ command: 'false' }, { files: 'out/*' }]
  const s = await nights(
    { ...PRODUCE, ...items },
    { files: {}, task: { ...task, done_when, schedule: '0 2 * * *' } },
  )
  const key = process.env.ANTHROPIC_API_KEY
  vi.stubEnv('ANTHROPIC_API_KEY', '')
  const quiet = await s.night()
  const expected = {
    reason: 'verified',
    ok: true,
    steps: 0,
    usd: 0,
    flags: [],
    staged: false,
    left: 'Nothing.',
  }
  expect(quiet).toMatchObject({ ...expected, detail: 'There was nothing new to do: no file matched *.txt.' })
  expect(s.events(quiet.run).map(({ type }) => type)).toEqual(['run.started', 'run.ended'])
  expect([(await s.call('tasks'))[0].held, s.host.store.db.all('SELECT 1 FROM pages')]).toEqual([false, []])

  write(s.folder, FILES)
  await expect(s.night()).rejects.toThrow('key')
  vi.stubEnv('ANTHROPIC_API_KEY', key)
  await s.call('resume', { run: quiet.run, limits: {} })
  expect(await s.host.live.get(quiet.run).done).toMatchObject(expected)
  expect(s.api.turns).toEqual([])
})

test('a new file under an old name is new, even with the same size and time', async () => {
  const s = await nights(PRODUCE)
  const setTime = () => fs.utimesSync(path.join(s.folder, 'a.txt'), 5, 5)
  setTime()
  await s.night([produce('a'), produce('b')])
  write(s.folder, { 'a.txt': 'six' })
  setTime()
  expect((await s.night([produce('a', '[]')])).items).toMatchObject({ total: 1, done: 1 })
  // Its output is now that of the second version.
  write(s.folder, { 'a.txt': 'one' })
  expect(await s.next()).toEqual(['a.txt'])
})

test('what a person saves over an item after it was done is new', async () => {
  const s = await nights(PRODUCE)
  const saving = {
    get calls() {
      write(s.folder, { 'a.txt': 'corrected' })
      return read('b.txt').calls
    },
  }
  await s.night([produce('a'), saving, produce('b')[1]])
  expect(await s.next()).toEqual(['a.txt'])
})

test('a halted run leaves the rest, and what its resume finishes counts too', async () => {
  const s = await nights(PRODUCE)
  const { run } = await s.night([produce('a'), HALT])
  expect(await s.next()).toEqual(['b.txt'])
  s.plan(produce('b'))
  await s.call('resume', { run, limits: {} })
  await s.host.live.get(run).done
  expect(await s.next()).toEqual([])
})

test('an item that was finished just as its run crashed is skipped', async () => {
  const s = await nights(PRODUCE)
  const { run } = await s.night([produce('a'), HALT])
  const { seq } = s.events(run).find(({ type }) => type === 'files.changed')
  s.host.store.db.run('DELETE FROM events WHERE run = ? AND seq >= ?', run, seq)
  s.host.store.runs.forgetCard(run)
  s.host.store.leases.claim(run, s.folder).release()
  expect(await s.next()).toEqual(['b.txt'])
})

test('an output that failed its schema leaves its item unfinished', async () => {
  const s = await nights(PRODUCE, {
    task: { done_when: [{ files: 'out/*.json', schema: 'row.json' }] },
    beside: { 'row.json': '{"type": "object"}' },
  })
  expect((await s.night([produce('a'), produce('b', '[]')])).reason).toBe('check_failed')
  expect(await s.next()).toEqual(['b.txt'])
})

test('an output that was taken away is not made again until that is asked for', async () => {
  const s = await nights(PRODUCE)
  await s.night([produce('a'), produce('b')])
  fs.rmSync(path.join(s.folder, 'out/a.json'))
  expect((await s.night()).detail).toContain('2 finished earlier; the output of 1 is no longer there')
  await expect(s.call('retryItems', { path: 'task', items: ['c.txt'] })).rejects.toThrow('c.txt')
  expect((await s.cli('tasks', 'retry', 'task', './a.txt')).stdout).toContain('takes a.txt again')
  expect((await s.night([produce('a')])).items.total).toBe(1)
  expect(await s.next()).toEqual([])
})

test('an output that matches the glob is no item when its input has gone', async () => {
  const s = await nights({ files: '*.txt', produces: '{stem}.out.txt' }, { files: { 'a.txt': 'one' } })
  await s.night([read('a.txt'), put('a.out.txt', 'done')])
  fs.rmSync(path.join(s.folder, 'a.txt'))
  expect(await s.next()).toEqual([])
})

test('the report lists an unknown item once, for as long as it is skipped', async () => {
  const s = await nights(PRODUCE)
  const report = () => s.call('report', { since: '24h' })
  const { run } = await s.night([produce('a'), giveUp('b')])
  expect((await report()).still_unknown).toEqual([])

  s.clock.advance(2 * DAY)
  await s.call('deleteRun', { run })
  expect((await s.night()).detail).toContain('2 files (1 finished earlier and 1 reported unknown)')
  expect((await report()).still_unknown).toMatchObject([
    { name: 'task', unknown: { entries: [{ item: 'b.txt', why: 'It is smudged.' }] } },
  ])
  expect(reportMarkdown(await report())).toMatch(/1 unknown.*tasks retry.*\*\*Unknown\*\*: b\.txt/s)

  write(s.folder, { 'b.txt': 'a better scan' })
  expect((await report()).still_unknown).toEqual([])
  write(s.folder, FILES)
  expect(await s.call('retryItems', { path: s.taskFile, items: [] })).toMatchObject({ items: ['b.txt'] })
  expect([(await report()).still_unknown, await s.next()]).toEqual([[], ['b.txt']])
})

test('an unknown item is undone with the steps around it', async () => {
  const s = await nights(PRODUCE, { files: { ...FILES, 'c.txt': 'three' } })
  const first = await s.night([giveUp('a'), produce('b'), produce('c')])
  await s.undo(first, { toStep: 3 })
  expect(await s.next()).toEqual(['c.txt'])
  await s.undo(first)
  expect(await s.next()).toEqual(['a.txt', 'b.txt', 'c.txt'])
  await s.undo(first, { toStep: 5 })
  expect(await s.next()).toEqual([])
})

test('runs count although they were made without only_new, or have been deleted', async () => {
  const s = await nights(PRODUCE)
  s.save('task.json', { items: PRODUCE })
  const { run } = await s.night([produce('a'), HALT])
  await s.night([produce('b'), HALT])
  await s.call('deleteRun', { run })
  s.save('task.json')
  expect(await s.next()).toEqual([])
})

test('another task has its own items, and a task file that was moved keeps them', async () => {
  const s = await nights(PRODUCE)
  await s.night([produce('a'), produce('b')])
  write(path.join(s.root, 'other'), FILES)
  const namesake = s.save('second/task.json', { folder: s.folder })
  expect(await s.next(namesake)).toHaveLength(2)
  expect(await s.next(s.save('task.json', { folder: 'other' }))).toHaveLength(2)
  fs.rmSync(s.taskFile)
  expect(await s.next(namesake)).toEqual([])
})

test('trials and forks neither count nor skip', async () => {
  const s = await nights(PRODUCE)
  const { run } = await s.night([produce('a'), HALT])
  s.plan(produce('b'))
  const fork = await s.call('fork', { run, atStep: 2, folder: path.join(s.root, 'fork') })
  expect((await s.host.live.get(fork.run).done).reason).toBe('verified')
  s.plan(produce('a'), produce('b'))
  const trial = await startRun(s.host, { ...jobFrom(s.taskFile), trial: { of: 'an-eval' } })
  expect((await trial.done).items).toMatchObject({ total: 2, done: 2 })
  expect(await s.next()).toEqual(['b.txt'])
})

test('a start reads no log that an earlier start has read', async () => {
  const s = await nights(PRODUCE)
  await s.night([produce('a'), produce('b')])
  const { run } = await s.night()
  const reading = vi.spyOn(s.host.store.log, 'events')
  await s.night()
  expect(reading.mock.calls).toEqual([[run]])
})

test('the briefing counts what is new and what is skipped', async () => {
  const s = await nights(PRODUCE)
  const briefed = async () => (await s.call('checkTask', { path: s.taskFile, draft: s.draft })).briefing.items
  expect(await briefed()).toBe('2 files are new, and it skips none.')
  await s.night([produce('a'), HALT])
  expect(await briefed()).toBe('1 file is new, and it skips 1 file (1 finished earlier).')
})

const TABLE = { files: '*.txt', fields: { word: 'text' }, table: 'words.csv' }
const record = (stem) => call('record_item', { item: `${stem}.txt`, values: { word: stem } })

test.each([
  ['outputs', PRODUCE, produce, 'out', { file: 'out/a.json', unseen: false }],
  ['a table', TABLE, record, 'words.csv', { unseen: false }],
])(
  '%s filed away are not paid for again because a preview saw that',
  async (_, items, work, name, request) => {
    const s = await nights(items)
    const first = await s.night([work('a'), work('b')])
    fs.renameSync(path.join(s.folder, name), path.join(s.root, name))
    await s.undo(first, request)
    expect(await s.call('summary', { run: first.run })).toMatchObject({ standing: 'Changed since' })
    expect(await s.next()).toEqual([])
  },
)

test('correcting one item after the table was filed away does not reopen the others', async () => {
  const s = await nights(TABLE)
  const { run } = await s.night([record('a'), record('b')])
  fs.renameSync(path.join(s.folder, 'words.csv'), path.join(s.root, 'words.csv'))
  await s.call('correct', { run, item: 'a.txt', values: { word: 'one' } })
  expect(await s.next()).toEqual([])
})

test('undoing everything reopens an item whose output a person had already deleted', async () => {
  const s = await nights(PRODUCE)
  const first = await s.night([produce('a'), produce('b')])
  fs.rmSync(path.join(s.folder, 'out/a.json'))
  await s.undo(first)
  expect(await s.next()).toEqual(['a.txt', 'b.txt'])
})
