import { expect, test } from 'vitest'
import { call, scene } from '../support/scene.ts'
import { SHELL, move, put, sh, together, told, unknown } from './steps.ts'

const RENAMED = { files: '**/*.txt', renamed_to: '^done-' }
const TWO = { 'a.txt': '1', 'b.txt': '2' }
const TWINS = { 'a.txt': 'same', 'b.txt': 'same' }

async function worked(script, files: object = TWO, items: object = RENAMED) {
  const s = await scene({ files, task: { items, permissions: SHELL }, script })
  return { s, summary: await s.run() }
}

test.each([
  ['moves by command', [sh('mv a.txt done-a; mv b.txt done-b')], TWO, 2],
  ['a copy, then a delete', [sh('cp a.txt done-a; cp b.txt done-b'), sh('rm a.txt b.txt')], TWO, 2],
  ['a move through another name', [move('a.txt', 'c'), move('c', 'done-a'), move('b.txt', 'done-b')], TWO, 2],
  [
    'an edit before the move',
    [put('a.txt', 'new'), move('a.txt', 'done-a'), move('b.txt', 'done-b')],
    TWO,
    2,
  ],
  ['a move of the folder', [move('in', 'out'), move('out/a.txt', 'out/done-a')], { 'in/a.txt': '1' }, 1],
  ['twins', [move('a.txt', 'done-a'), move('b.txt', 'done-b')], TWINS, 2],
  ['twins in one command', [sh('mv a.txt done-a; mv b.txt done-b')], TWINS, 2],
  ['an accent typed the other way', [move('caf\u00e9.txt', 'done-a')], { 'cafe\u0301.txt': '1' }, 1],
])('items are followed through %s', async (_name, script, files, done) => {
  const { summary } = await worked(script, files)
  expect(summary).toMatchObject({ reason: 'verified', steps: script.length + 1, items: { done, left: 0 } })
})

test.each([
  ['deleted', [move('a.txt', 'done-a'), call('delete_file', { path: 'b.txt' })], TWO],
  ['overwritten by another', [move('a.txt', 'done-a'), sh('mv b.txt done-a')], TWO],
  ['overwritten by its twin', [move('a.txt', 'done-a'), sh('mv b.txt done-a')], TWINS],
  ['deleted beside its twin', [move('a.txt', 'done-a'), sh('rm b.txt')], TWINS],
  ['replaced by an empty file', [move('a.txt', 'done-a'), sh('rm b.txt; touch done-b')], TWO],
  ['only copied', [move('a.txt', 'done-a'), sh('cp b.txt done-b')], TWO],
  ['reported unknown, then deleted', [unknown('b.txt'), sh('rm b.txt'), move('a.txt', 'done-a')], TWO],
  ['renamed back', [move('b.txt', 'done-b'), move('done-b', 'b.txt'), move('a.txt', 'done-a')], TWO],
])('an item that is %s is not done', async (_name, script, files) => {
  const { summary } = await worked(script, files)
  expect(summary).toMatchObject({ reason: 'check_failed', items: { total: 2, done: 1, left: 1 } })
})

test('reporting everything unknown is not a way to finish', async () => {
  const { summary } = await worked([together(unknown('a.txt'), unknown('b.txt'))])
  expect(summary).toMatchObject({ reason: 'check_failed', items: { unknown: 2 } })
})

test('an unknown is taken by its present name or with its accents composed, and only for an item', async () => {
  const script = [unknown('c.txt'), move('a.txt', 'x'), unknown('x'), unknown('./caf\u00e9.txt')]
  const files = { 'a.txt': '1', 'cafe\u0301.txt': '2' }
  const { s, summary } = await worked(script, files, { ...RENAMED, max_unknown: 2 })
  expect(s.resultsOf(1)[0].isError).toBe(true)
  expect(summary.unknown.map(({ item }) => item)).toEqual(Object.keys(files))
})

test('a false claim is answered with the items that are left', async () => {
  const { s, summary } = await worked([move('a.txt', 'done-a')])
  expect(told(s, 3)).toContain('b.txt')
  expect(summary.left).toContain('b.txt')
})

test('undo puts items back on the list', async () => {
  const { s, summary } = await worked([move('a.txt', 'done-a'), move('b.txt', 'done-b')])
  await s.cli('undo', summary.run, '--to-step', '1')
  expect((await s.cli('show', summary.run, '--json')).summary.items).toMatchObject({ done: 1, left: 1 })
})

test("an output that is the same as yesterday's counts once it is written again", async () => {
  const files = { ...TWO, 'out/a.json': '{}', 'out/b.json': '{}' }
  const script = [put('out/a.json', '{}'), sh('printf {} > out/b.json')]
  const { summary } = await worked(script, files, { files: '*.txt', produces: 'out/{stem}.json' })
  expect(summary).toMatchObject({ reason: 'verified', steps: 3 })
})

test.each([
  ['match no file', { files: '*.jpg' }, /\*\.jpg/],
  ['share one output', { files: 'a.*', produces: 'out/{stem}.json' }, /out\/a\.json/],
])('items that %s are refused before anything is spent', async (_name, items, cause) => {
  const s = await scene({ files: { 'a.txt': '1', 'a.csv': '2' }, task: { items } })
  await expect(s.start()).rejects.toThrow(cause)
})
