import { expect, test } from 'vitest'
import { tracedRuns } from '../../src/main/review/traced-runs.ts'
import { endingPage } from '../../src/main/paging/wording.ts'
import { resumeRun } from '../../src/main/runs/resume.ts'
import { xlsx } from '../documents/samples.ts'
import { corner } from '../documents/samples.ts'
import { call, say, scene, times } from '../support/scene.ts'

const PICTURE = corner().pngSync()
const read = (path) => call('read_file', { path })
const write = (path, content) => call('write_file', { path, content })
const move = (from, to) => call('move_file', { from, to })
const sh = (command) => call('run_command', { command })
const stepsWith = ({ flags }, wanted = 'unsupported_value') =>
  flags.filter(({ kind }) => kind === wanted).map(({ step }) => step)

test('a value is shown beside its text or its picture, and one with neither asks for review', async () => {
  const s = await scene({
    files: { 'a.png': PICTURE, 'b.txt': 'Net 41,5 kg', 'c.txt': 'Net' },
    script: [
      read('a.png'),
      move('a.png', '26.8kg.png'),
      read('b.txt'),
      move('b.txt', '41.5kg.txt'),
      read('c.txt'),
      move('c.txt', '43.8kg.txt'),
      say(),
    ],
  })
  const summary = await s.run()
  expect(stepsWith(summary)).toEqual([6])
  const traced = tracedRuns(s.host.store)
  const valuesIn = async (steps, from = traced) =>
    (await Promise.all(steps.map((step) => from(summary.run, step)))).flat()
  const last = await valuesIn([6])
  const forgetful = tracedRuns(s.host.store, 0)
  expect(await valuesIn([6], forgetful)).toEqual(last)
  expect(await valuesIn([2, 4], forgetful)).toEqual(await valuesIn([2, 4]))
  expect(await valuesIn([2, 4, 6])).toMatchObject([
    { text: '26.8', source: { kind: 'pictures', readings: [{ step: 1 }] } },
    { text: '41.5', source: { kind: 'text', step: 3, before: 'Net ', match: '41,5' } },
    { text: '43.8', source: null },
  ])
  expect(endingPage(s.host.reader.state(summary.run))).toMatchObject({
    event: 'review',
    text: expect.stringContaining('Step 6: 43.8'),
  })
})

test('a command answers for what was typed, not for what it worked out, and an echo is no source', async () => {
  const s = await scene({
    task: { permissions: { allow: ['run_command'] } },
    script: [
      sh('expr 2 + 3 + 1 + 20 + 100000 - 100000 > sum.txt # 2026'),
      sh('echo a,17,43.8 > typed.csv'),
      sh('echo 12,55.5'),
      write('echoed.txt', '55.5'),
      sh('expr 6 \\* 7'),
      write('printed.txt', '42'),
      say(),
    ],
  })
  expect(stepsWith(await s.run())).toEqual([2, 4])
})

test('an edit answers only for what is new, and the task is a source', async () => {
  const edit = (old, next) => call('edit_file', { path: 'p.csv', old, new: next })
  const s = await scene({
    files: { 'p.csv': 'a,14.5\nb,9.25\n' },
    task: { prompt: 'Make a 15,20.' },
    script: [edit('a,14.5', 'a,15.2'), edit('b,9.25', 'B,9.25'), edit('9.25', '9.75'), say()],
  })
  expect(stepsWith(await s.run())).toEqual([3])
})

test('each file may number its rows afresh', async () => {
  const rows = times(30, (n) => `${n},x`).join('\n')
  const s = await scene({ script: [write('a.csv', rows), write('b.csv', rows), say()] })
  expect(stepsWith(await s.run())).toEqual([])
})

test("one item's reading is no source for another's", async () => {
  const s = await scene({
    files: { 'a.txt': '41.5', 'b.txt': 'blank' },
    task: { prompt: 'Do {item}', items: { files: '*.txt', separately: true, parallel: 1 } },
    script: [read('a.txt'), move('a.txt', 'a_41.5.txt'), say(), read('b.txt'), move('b.txt', 'b_41.5.txt')],
  })
  expect(stepsWith(await s.run())).toEqual([5])
})

test('what was read before a resume still counts, and so does its note', async () => {
  const s = await scene({
    files: { 'a.txt': '41.5' },
    task: { limits: { steps: 1 } },
    script: [read('a.txt'), write('b.txt', '41.5 52.5'), write('c.txt', '43.8'), say()],
  })
  const { run } = await s.run()
  const live = await resumeRun(s.host, run, { limits: { steps: 9 }, note: 'The other is 52,5.' })
  expect(stepsWith(await live.done)).toEqual([3])
})

test('a repeat and a half-spent budget are flagged once, and ask for no review', async () => {
  const s = await scene({
    files: { a: 'a', b: 'b', c: 'c', d: 'd' },
    task: { limits: { steps: 8 } },
    script: [...['a', 'a', 'b', 'c', 'd', 'a'].map(read), say()],
  })
  const summary = await s.run()
  expect([stepsWith(summary, 'repeat'), stepsWith(summary, 'exploring')]).toEqual([[2], [5]])
  expect(endingPage(s.host.reader.state(summary.run))).toBeNull()
})

test('a step that costs many times the usual is flagged', async () => {
  const usual = times(5, (n) => write(`${n}.txt`, 'x'))
  const s = await scene({
    script: [...usual, { ...write('long.txt', 'x'), text: 'word '.repeat(5000) }, say()],
  })
  expect(stepsWith(await s.run(), 'cost_spike')).toEqual([6])
})

test.each([
  ['a weight that was read', 41.5, []],
  ['a percentage that was read', 0.175, []],
  ['a date that was read', { date: '2026-03-04' }, []],
  ['a formula', { formula: 'ROUND(A77*100,2)' }, []],
  ['a weight that was made up', 43.8, [3]],
  ['the same in a text', 'about 43.8 kg', [3]],
  ['the same as a formula', { formula: '43.8' }, [3]],
  ['a date that was made up', { date: '2026-03-17' }, [3]],
  ['the same as a formula', { formula: 'DATE(2026,3,17)' }, [3]],
  ['the number of a row', 61, [3]],
  ['a number in an address', 77, [3]],
])('a cell with %s', async (_name, value, flagged) => {
  const rows = '<row r="61"><c r="A61"><f>SUM(A70:A77)</f><v>0</v></c></row>'
  const s = await scene({
    files: { 'note.txt': '4 March 2026: 41,5 kg at 17.5%', 'book.xlsx': await xlsx(rows) },
    script: [
      read('note.txt'),
      read('book.xlsx'),
      call('edit_sheet', { path: 'book.xlsx', cells: { B93: value } }),
    ],
  })
  const summary = await s.run()
  expect([s.resultsOf(3)[0].isError, stepsWith(summary)]).toEqual([false, flagged])
})

test('what a formula came to is a source, and its address is none', async () => {
  const s = await scene({
    files: { 'note.txt': '41.5' },
    script: [
      read('note.txt'),
      call('edit_sheet', { path: 'book.xlsx', cells: { A1: 41.5, A64: { formula: 'A1*3' } } }),
      write('total.csv', '124.5'),
      write('count.csv', '64'),
    ],
  })
  expect(stepsWith(await s.run())).toEqual([4])
})

test('the note that ends a page is no source', async () => {
  const s = await scene({
    files: { 'log.txt': 'line\n'.repeat(99) },
    script: [call('read_file', { path: 'log.txt', limit: 47 }), write('a.csv', '48')],
  })
  expect(stepsWith(await s.run())).toEqual([2])
})
