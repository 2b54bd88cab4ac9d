import { expect, test } from 'vitest'
import { call, scene } from '../support/scene.ts'
import { corner, pdf } from './samples.ts'

const BATCH = pdf([
  ['Moran', 'Total 41.50'],
  ['Keane', 'Total 38.20'],
])
const FIELDS = { fields: { supplier: 'text', total: 'money' }, rename: '{supplier}_{total}' }
const read = (path) => call('read_file', { path })
const take = (from, pages, to) => call('copy_file', { from, to, pages })
const record = (item, supplier, total) => call('record_item', { item, values: { supplier, total } })

test('looking at one region after another is no repeat', async () => {
  const script = [0, 10, 20, 30].map((top) =>
    call('read_file', { path: 'a.png', region: [60, top, 90, top + 10] }),
  )
  const s = await scene({ files: { 'a.png': corner().pngSync() }, script })
  expect(await s.run()).toMatchObject({ reason: 'answered', flags: [] })
})

test('a job that splits PDFs raises no flag, and can be undone', async () => {
  const from = 'batches/may.pdf'
  const s = await scene({
    files: { [from]: BATCH },
    task: { items: { files: 'batches/*.pdf', produces: '{stem}-1.pdf', separately: true } },
    script: [read(from), take(from, '1', 'may-1.pdf'), take(from, '2', 'may-2.pdf')],
  })
  const summary = await s.run()
  expect(summary).toMatchObject({ reason: 'verified', flags: [] })
  expect(s.exists('may-2.pdf')).toBe(true)
  await s.cli('undo', summary.run)
  expect([from, 'may-1.pdf', 'may-2.pdf'].map(s.exists)).toEqual([true, false, false])
})

test('parts made in a job with fields are the next run’s items, each checked against its own pages', async () => {
  const replies = [
    read('may.pdf'),
    take('may.pdf', '1', 'may-1.pdf'),
    take('may.pdf', '2', 'may-2.pdf'),
    call('report_unknown', { item: 'may.pdf', why: 'Split in two.' }),
    read('may-1.pdf'),
    record('may-1.pdf', 'Moran', 41.5),
    read('may-2.pdf'),
    record('may-2.pdf', 'Keane', 41.5),
  ]
  const s = await scene({
    files: { 'may.pdf': BATCH },
    task: { items: { files: '*.pdf', max_unknown: 1, ...FIELDS } },
    script: () => replies.shift(),
  })
  expect(await s.run()).toMatchObject({ items: { total: 1, unknown: 1 } })
  expect(s.resultsOf(2)[0].text).toContain('report may.pdf as unknown')
  expect(await s.run()).toMatchObject({
    reason: 'verified',
    items: { total: 2, done: 2 },
    flags: [{ kind: 'unsupported_value', item: 'may-2.pdf' }],
  })
  expect(s.exists('Moran_41.50.pdf')).toBe(true)
})
