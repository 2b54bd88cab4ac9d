import { expect, test } from 'vitest'
import { parseFilter, rowsUnder, stepsUnder } from '../../src/renderer/run/filter/filter.ts'
import { extendRecord } from '../../src/renderer/run/record.ts'
import { resumeRun } from '../../src/main/runs/resume.ts'
import { call, say, scene } from '../support/scene.ts'

const read = (path: string) => call('read_file', { path })

test('filters by each fact, by tool, and by item within one conversation', async () => {
  const s = await scene({
    files: { 'a.txt': 'one', 'b.txt': 'two' },
    task: { items: { files: '*.txt', renamed_to: '^done-', max_unknown: 1 } },
    script: [
      read('./a.txt'),
      call('move_file', { from: 'a.txt', to: 'done-a.txt' }),
      { calls: ['missing', '../outside'].flatMap((path) => read(path).calls) },
      read('done-a.txt'),
      read('b.txt'),
      call('report_unknown', { item: 'b.txt', why: 'Smudged.' }),
    ],
  })
  const record = extendRecord(undefined, s.events((await s.run()).run))
  const expected = {
    failed: [3],
    flagged: [3],
    changed: [2],
    'tool:read_file': [1, 3, 4, 5],
    'item:a.txt': [1, 2, 4],
    'item:b.txt': [5, 6],
    'item:none.txt': [],
  }
  for (const [filter, steps] of Object.entries(expected)) {
    expect(stepsUnder(record, filter), filter).toEqual(steps)
    expect(rowsUnder(record, filter, steps)).toMatchObject(steps.map((step) => ({ reply: { step } })))
  }
})

test.each([null, 'constructor', 'item:', 'tools'])(
  'a route that asks to show %s shows everything',
  (text) => {
    expect(parseFilter(text)).toBe('')
  },
)

test('a replay shows the limits that held at each step', async () => {
  const s = await scene({ files: { a: 'x' }, task: { limits: { steps: 1 } }, script: [read('a'), say()] })
  const { run } = await s.run()
  await (
    await resumeRun(s.host, run, { limits: { steps: 9, usd: 7 } })
  ).done
  expect(extendRecord(undefined, s.events(run)).readings).toMatchObject([
    { limits: { steps: 1, usd: 5 } },
    { limits: { steps: 9, usd: 7 } },
  ])
})
