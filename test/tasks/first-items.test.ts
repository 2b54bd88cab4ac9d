import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { call, say, scene, write } from '../support/scene.ts'

const FILES = { 'a.txt': 'one', 'b.txt': 'two', 'c.txt': 'three', 'd.txt': 'four' }
const put = (name, content) => call('write_file', { path: name, content })
const KINDS = {
  outputs: [{ produces: 'out/{stem}.json' }, (stem) => put(`out/${stem}.json`, '{}')],
  renames: [
    { renamed_to: '^done-' },
    (stem) => call('move_file', { from: `${stem}.txt`, to: `done-${stem}.txt` }),
  ],
  edits: [{}, (stem) => put(`${stem}.txt`, `${stem}, edited`)],
}

/** The first two of four items have been tried. `go` gives the model replies for these items and no others. */
async function tried(kind = 'outputs', more = {}) {
  const [goal, work] = KINDS[kind]
  let replies = []
  const items = { files: '*.txt', separately: true, parallel: 1, ...goal }
  const task = { prompt: 'Do {item}.', items, ...more }
  const s = await scene({ files: FILES, task, script: () => replies.shift() ?? say() })
  async function go(method, input, stems = '', first = []) {
    replies = stems
      .split('')
      .flatMap((stem) => [call('read_file', { path: `${stem}.txt` }), work(stem), say()])
    replies.unshift(...first)
    const { run } = await s.call(method, input)
    await s.host.live.get(run)?.done
    return s.call('summary', { run })
  }
  const { run } = await go('startTask', { path: s.taskFile, tryFirst: 2 }, 'ab')
  return {
    ...s,
    trial: run,
    runNow: (stems, first?) => go('startTask', { path: s.taskFile }, stems, first),
    goOn: (stems, request = {}) => go('resume', { run, limits: {}, ...request }, stems),
    itemsOf: (summary) => s.events(summary.run)[0].items,
  }
}

test.each(Object.keys(KINDS))(
  'a run after a trial does only the rest, and the trial is then stale: %s',
  async (kind) => {
    const s = await tried(kind)
    const rest = await s.runNow('cd')
    expect([rest.reason, s.itemsOf(rest)]).toEqual(['verified', ['c.txt', 'd.txt']])
    expect((await s.call('desk')).runs.find(({ run }) => run === s.trial).dismissed).toBe(true)
    const asked = s.api.turns.length
    expect((await s.call('whyStale', { run: s.trial })).why).toContain(`Run ${rest.run} has since done`)
    await expect(s.goOn('cd')).rejects.toThrow(`Run ${rest.run} has since done 2 of the 2 items`)
    await s.call('deleteRun', { run: rest.run, force: true })
    await expect(s.goOn('cd')).rejects.toThrow(/The folder has changed.*c\./)
    expect(s.api.turns).toHaveLength(asked)
  },
)

test('a count of outputs takes in the trial’s, and the run after that is whole again', async () => {
  const s = await tried('outputs', { done_when: [{ files: 'out/*.json', count: 4 }] })
  expect((await s.runNow('cd')).reason).toBe('verified')
  expect(s.itemsOf(await s.runNow('abcd'))).toHaveLength(4)
})

test.each([
  ['undone', (s) => s.call('undo', { run: s.trial, unseen: true }), 'abcd'],
  ['deleted', (s) => fs.rmSync(path.join(s.folder, 'out/b.json')), 'bcd'],
  ['made from an older file', (s) => write(s.folder, { 'a.txt': 'new' }), 'acd'],
])('what the trial did is done again if it was %s', async (_, change, stems) => {
  const s = await tried()
  await change(s)
  expect(s.itemsOf(await s.runNow(stems))).toEqual(stems.split('').map((stem) => `${stem}.txt`))
})

test.each([
  ['has deleted', { files: 'out/*.json', count: 4 }, [call('delete_file', { path: 'out/a.json' })]],
  ['never wrote', { files: 'out/a.json' }, []],
])('a file of the trial’s that the next run %s passes no check for it', async (_, check, more) => {
  const s = await tried('outputs', { done_when: [check], permissions: { allow: ['delete_file'] } })
  expect((await s.runNow('cd', more)).reason).toBe('check_failed')
})

test('the trial’s items are entered again if their table has gone', async () => {
  const record = (stem) => call('record_item', { item: `${stem}.txt`, values: { word: stem } })
  const script = 'ababcd'.split('').map(record)
  const items = {
    files: '*.txt',
    separately: true,
    parallel: 1,
    fields: { word: 'text' },
    table: 'words.csv',
    only_new: false,
  }
  const s = await scene({ files: FILES, task: { prompt: 'Do {item}.', items }, script: () => script.shift() })
  const { run } = await s.call('startTask', { path: s.taskFile, tryFirst: 2 })
  await s.host.live.get(run)?.done
  fs.rmSync(path.join(s.folder, 'words.csv'))
  expect((await s.run()).items).toMatchObject({ total: 4, done: 4 })
})

test('a staged trial is applied before another run does the rest', async () => {
  const s = await tried('outputs', { staged: true })
  await expect(s.runNow('abcd')).rejects.toThrow(/first items on a copy/)
  await s.call('apply', { run: s.trial, unseen: true })
  expect(s.itemsOf(await s.runNow('cd'))).toEqual(['c.txt', 'd.txt'])
})

test('a trial goes on once the other run is undone, and going on twice costs nothing', async () => {
  const s = await tried()
  await s.call('undo', { run: (await s.runNow('cd')).run, unseen: true })
  write(s.folder, { 'notes.md': 'unrelated' })
  const { reason, usd } = await s.goOn('cd')
  expect(reason).toBe('verified')
  expect(await s.goOn()).toMatchObject({ reason, usd })
})

test('an output that a person wrote meanwhile is replaced only if they insist', async () => {
  const s = await tried()
  const why = async () => (await s.call('whyStale', { run: s.trial, inFolder: true })).why
  expect(await why()).toBeNull()
  write(s.folder, { 'out/c.json': 'mine' })
  expect(await why()).toContain('out/c.json')
  await expect(s.goOn('cd')).rejects.toThrow(/out\/c\.json.*--anyway/)
  expect(s.read('out/c.json')).toBe('mine')
  expect((await s.goOn('cd', { anyway: true })).steps).toBeGreaterThan(6)
})

test('a halted run without items is stale once a later run has finished the task', async () => {
  const script = [call('report_blocked', { why: 'No.' }), put('report.md', 'All of it.'), say()]
  const s = await scene({ script: () => script.shift() })
  const [halted, finished] = [await s.run(), await s.run()]
  await expect(s.call('resume', { run: halted.run, limits: {} })).rejects.toThrow(
    `Run ${finished.run} has since finished this task`,
  )
})
