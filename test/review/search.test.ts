import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { openConsole } from '../../src/main/api/console.ts'
import { decide, steerRun } from '../../src/main/runs/control.ts'
import { openHost } from '../../src/main/runs/host.ts'
import { catchUp } from '../../src/main/review/search/indexing.ts'
import { search } from '../../src/main/review/search/search.ts'
import { openStore } from '../../src/main/store/store.ts'
import { evaluate, writeSuite } from '../evals/support.ts'
import { call, fresh, say, scene, times, until } from '../support/scene.ts'

const find = (s, text, more = {}) => search(s.host.store, { text, limit: 100, wait: true, ...more })
const steps = async (s, text) => (await find(s, text)).matches.map(({ step }) => step)
const read = (path) => call('read_file', { path })
const move = (from, to) => call('move_file', { from, to })

test('any part of a file name leads to its step', async () => {
  const s = await scene({
    files: { 'a.txt': 'one', 'b.txt': 'two', 'c.txt': 'three' },
    script: [
      move('a.txt', 'moran_2026-03-05_43.8kg.txt'),
      move('b.txt', 'Cafe\u0301 ΟΔΟΣ.txt'),
      move('c.txt', '東京の請求書🦪が.txt'),
    ],
  })
  await s.run()
  for (const part of ['moran_2026-03-05_43.8kg', 'ORAN_2', '-03-05', '.8k', 'kg', '43.8 moran'])
    expect(await steps(s, part), part).toEqual([1])
  for (const part of ['café', 'cafe\u0301', 'CAFE', 'οδος', '"café οδοσ"'])
    expect(await steps(s, part), part).toEqual([2])
  for (const part of ['東京', '書', '🦪', 'か\u3099']) expect(await steps(s, part), part).toEqual([3])
  for (const part of ['143.8', '2026-03-03-05', '"οδος café"', 'moran 東京', ' '])
    expect(await steps(s, part), part).toEqual([])
  const [{ excerpt, marks }] = (await find(s, 'cafe')).matches
  expect(marks.map(([start, end]) => excerpt.slice(start, end))).toEqual(['Café'])
})

test('it covers the task, the model, results, what a command changed, notes and the ending', async () => {
  const s = await scene({
    files: { 'long.txt': `${'filler words\n'.repeat(1500)}limpet\n` },
    task: { prompt: 'Count the whelks.', permissions: { allow: ['run_command'], ask: ['write_file'] } },
    script: [
      read('long.txt'),
      call('run_command', { command: 'touch cock""le.csv' }),
      call('write_file', { path: 'x.txt', content: 'a "quoted" C:\\scans' }),
      say('All of the winkles.'),
    ],
  })
  const live = await s.start()
  const { id } = await s.approval()
  expect(await steps(s, 'C:\\scans')).toEqual([3])
  steerRun(s.host, live.id, 'Mind the razors')
  decide(s.host, id, 'approve')
  await live.done
  const places = {
    whelks: [0, 'task'],
    limpet: [1, 'result'],
    'cockle.csv': [2, 'files'],
    razors: [3, 'note'],
    winkles: [4, 'model'],
    answered: [4, 'ending'],
  }
  for (const [text, place] of Object.entries(places))
    expect(
      (await find(s, text)).matches.map(({ step, source }) => [step, source]),
      text,
    ).toEqual([place])
})

test('any text is a query, and any stretch of what was said is found', async () => {
  const s = await scene()
  const { run } = await s.run()
  const { log } = s.host.store
  let tip = s.host.reader.state(run)
  const syntax = fc.constantFrom(
    '"',
    '*',
    '(',
    '^',
    ':',
    '-',
    '\0',
    '%',
    'NEAR',
    ' OR ',
    'İ',
    'ß',
    '\uffff',
    '\ud83e',
  )
  const pieces = fc.array(fc.oneof(syntax, fc.string({ unit: 'grapheme', maxLength: 3 })), { maxLength: 12 })
  await fc.assert(
    fc.asyncProperty(pieces, async (parts) => {
      await find(s, parts.join(''))
      const text = parts.join('').toWellFormed()
      // Only this note has the label, so that no earlier one is found in its place.
      const label = `note${tip.seq}only`
      const { seq, hash } = log.append(
        run,
        tip,
        { type: 'note.added', text: `${label} x${text} y` },
        { at: 1, workedMs: 0 },
      )
      tip = { seq, head: hash }
      const query = ` ${text}`.replace(/^\s*\p{M}+/u, '')
      expect((await find(s, `${label} ${query}`)).matches).toHaveLength(1)
    }),
    { seed: 7, numRuns: 200 },
  )
  await expect(find(s, 'x'.repeat(501))).rejects.toThrow('at most 500')
})

test('the newest run comes first, and limits say what they left out', async () => {
  const s = await scene({
    script: [...times(4, (n) => fresh({ n })), say(), ...times(4, (n) => fresh({ n }))],
  })
  const [older, newer] = [(await s.run()).run, (await s.run()).run]
  const places = ({ matches }) => matches.map(({ run, step }) => [run, step])
  const capped = await find(s, 'out/file', { perRun: 1 })
  expect(places(capped)).toEqual([
    [newer, 1],
    [older, 1],
  ])
  expect(capped.moreIn).toEqual([newer, older])
  expect(await find(s, 'out/file', { limit: 7 })).toMatchObject({ more: true })
  expect(await find(s, 'out/file', { limit: 8 })).toMatchObject({ more: false })
  expect(places(await find(s, 'out/file', { runs: [older] }))).toEqual(times(4, (step) => [older, step]))

  const { lines, stderr } = await s.cli('search', '-2.txt', '--run', older, '--json')
  expect(lines, stderr).toMatchObject([
    { run: older, step: 2, excerpt: expect.stringContaining('file-2.txt') },
  ])
})

test('a run writes nothing to the index, two catch-ups can race, and deleting empties it', async () => {
  const s = await scene({ files: { 'a.txt': 'scallop' }, script: [read('a.txt')] })
  const { run } = await s.run()
  const { store } = s.host
  const entries = () => store.db.all('SELECT rowid FROM search_grams').length
  expect(entries()).toBe(0)
  await Promise.all([catchUp(store), catchUp(store)])
  expect(await steps(s, 'scallop')).toEqual([1])
  await s.call('deleteRun', { run })
  expect(entries()).toBe(0)
  expect(store.db.all(`SELECT rowid FROM search_grams WHERE search_grams MATCH 'sca'`)).toEqual([])
})

test('with the database locked, what is indexed is still found, and the rest is counted', async () => {
  const s = await scene({ script: [say('mussel'), say('mussel')] })
  await s.run()
  await catchUp(s.host.store)
  await s.run()
  const other = openStore(s.home)
  other.db.run('BEGIN IMMEDIATE')
  expect(await find(s, 'mussel')).toMatchObject({ matches: [{ step: 1 }], behind: 1 })
  other.close()
})

test('an idle console catches the index up', async () => {
  const s = await scene()
  await s.run()
  const desk = openConsole(openHost(openStore(s.home)))
  expect(s.host.store.search.behind()).toHaveLength(1)
  await until(() => s.host.store.search.behind().length === 0)
  await desk.close()
})

test('trials that are left out use up none of the limit', async () => {
  const s = await scene({ script: () => say('Haddock.') })
  const { run } = await s.run()
  await evaluate(s, writeSuite(s))
  expect(await find(s, 'haddock', { limit: 1, trials: false })).toMatchObject({
    matches: [{ run }],
    more: false,
  })
  expect((await find(s, 'haddock')).matches).toHaveLength(3)
})
