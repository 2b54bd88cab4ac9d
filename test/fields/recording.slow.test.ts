import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { call, say, times, write } from '../support/scene.ts'
import { treeOf } from '../undo/trees.ts'
import { A, B, FILES, ROW_A, ROW_B, enter, job, record } from './job.ts'

test('undo takes back names, rows and values, and a later step brings them back', async () => {
  const s = await job()
  const before = treeOf(s.folder)
  const { run, reason, steps } = await s.night(A, record('a.txt', 'Moran', 4), B)
  expect([reason, steps, s.rows()]).toEqual(['verified', 5, ['Moran_4.00.txt,Moran,4.00', ROW_B]])
  const totals = () => s.itemsOf(run).map(({ status, values }) => values?.total ?? status)

  expect(await s.undo(run, { onlyStep: 3 })).toMatchObject({ changes: [] })
  await s.undo(run, { toStep: 2 })
  expect([totals(), s.rows()]).toEqual([['41.50', 'left'], [ROW_A]])
  await s.undo(run)
  expect([totals(), treeOf(s.folder)]).toEqual([['left', 'left'], before])
  await s.undo(run, { toStep: 5 })
  expect(totals()).toEqual(['4.00', '12.00'])
})

test('with no rename, it is the row that undo goes by', async () => {
  const s = await job({ items: { rename: undefined, files: '*' } })
  const { run } = await s.night(A, B)
  await s.undo(run, { toStep: 2 })
  expect((await s.night(B)).items).toMatchObject({ total: 1, done: 1 })
  expect(s.rows()).toEqual(['a.txt,Moran,41.50', 'b.txt,Keane,12.00'])
})

test('a row that an undo had to leave is not entered twice', async () => {
  const s = await job()
  const { run } = await s.night(A, B)
  fs.appendFileSync(path.join(s.folder, 'ledger.csv'), ',By hand,1.00\r\n')
  expect((await s.undo(run)).conflicts).toHaveLength(1)
  await s.night(A, B)
  expect(s.rows()).toEqual([ROW_A, ROW_B, ',By hand,1.00'])
})

test('a row whose file was put away is not taken over by a like receipt', async () => {
  const s = await job()
  await s.night(A, B)
  fs.rmSync(path.join(s.folder, 'Moran_41.50.txt'))
  write(s.folder, { 'c.txt': 'Moran 41.50, again' })
  await s.night(enter('c.txt', 'Moran', 41.5))
  expect(s.rows()).toEqual([ROW_A, ROW_B, 'Moran_41.50 (2).txt,Moran,41.50'])
})

test('items that come to one name at once, in any case, are all kept', async () => {
  const files = Object.fromEntries(times(6, (n) => [`${n}.txt`, `Moran 1.00 ${n}`]))
  const script = ({ raw }) => {
    const [, n] = /item only: (\d)/.exec(raw)
    return record(`${n}.txt`, n % 2 ? 'Moran' : 'MORAN', 1)
  }
  const s = await job({ files, items: { separately: true, parallel: 6 }, script })
  expect(await s.run()).toMatchObject({ reason: 'verified', steps: 6 })
  expect(new Set(s.names().map((name) => name.toLowerCase())).size).toBe(7)
  expect(
    s
      .rows()
      .map((row) => row.split(',')[0])
      .toSorted(),
  ).toEqual(s.names().filter((name) => name !== 'ledger.csv'))
})

test('only record_item makes an item done', async () => {
  const move = call('move_file', { from: 'b.txt', to: 'Keane_12.00.txt' })
  const s = await job()
  expect(await s.night(A, move)).toMatchObject({ reason: 'check_failed', items: { left: 1 } })
})

test.each(['', `${ROW_A.replace(/41.50$/, '1')}\n`])('a row that is spoilt is not verified', async (row) => {
  const spoil = [
    call('read_file', { path: 'ledger.csv' }),
    call('write_file', { path: 'ledger.csv', content: `file,supplier,total\n${row}` }),
  ]
  const s = await job()
  const { run, reason } = await s.night(A, spoil, B)
  expect(reason).toBe('check_failed')
  s.plan(A[1])
  await s.call('resume', { run, limits: {} })
  expect((await s.host.live.get(run).done).reason).toBe('verified')
  expect(s.rows().toSorted()).toEqual([ROW_B, ROW_A])
})

test('while the table is open, no run starts and no file is renamed', async () => {
  const lock = { '.~lock.ledger.csv#': '' }
  const replies = [A[0], A[1]]
  const s = await job({ script: () => (write(s.folder, lock), replies.shift() ?? say()) })
  await s.run()
  expect(s.resultsOf(2)[0].text).toMatch(/open in LibreOffice/)
  expect(s.names()).toEqual(['.~lock.ledger.csv#', 'a.txt', 'b.txt'])
  await expect(s.start()).rejects.toThrow(
    /open in LibreOffice.*delete the hidden file .~lock.ledger.csv#.*Nothing was started/,
  )
})

test('protection and append_only hold', async () => {
  await expect((await job({ task: { protect: ['*.csv'] } })).start()).rejects.toThrow(/items.table.*protect/)
  const s = await job({ task: { protect: ['b.txt'], append_only: ['ledger.csv'] } })
  const { flags } = await s.night(A, record('a.txt', 'Moran', 4), B)
  expect(flags.filter(({ kind }) => kind === 'boundary').map(({ step }) => step)).toEqual([3, 5])
  expect([s.names(), s.rows()]).toEqual([['Moran_41.50.txt', 'b.txt', 'ledger.csv'], [ROW_A]])
})

test('a rule that asks about renames shows the values, the name and the table', async () => {
  const s = await job({ files: { 'a.txt': FILES['a.txt'] }, task: { permissions: { ask: ['move_file'] } } })
  const night = s.night(A)
  const { id, preview } = await s.approval()
  expect(preview.text).toBe(
    'supplier: Moran\ntotal: 41.50\nRename a.txt to Moran_41.50.txt\nWrite its row in ledger.csv',
  )
  await s.call('decide', { id, choice: 'approve' })
  expect((await night).reason).toBe('verified')
})

test('a staged run enters its items in the folder only when it is applied, and a fork goes on from its step', async () => {
  const s = await job({ task: { staged: true } })
  const { run } = await s.night(A, B)
  expect(s.rows()).toEqual([ROW_A, ROW_B])
  s.plan(enter('b.txt', 'Keane', 13))
  const folder = path.join(s.root, 'fork')
  const fork = await s.call('fork', { run, atStep: 2, folder })
  expect((await s.host.live.get(fork.run).done).reason).toBe('verified')
  expect(fs.readdirSync(folder).toSorted()).toEqual(['Keane_13.00.txt', 'Moran_41.50.txt', 'ledger.csv'])
})

test('a duplicate is kept and pointed out, tonight or later, and is entered only by a person', async () => {
  const s = await job({ files: { ...FILES, 'a2.txt': FILES['a.txt'] }, items: { max_unknown: 0 } })
  const first = await s.night(record('a2.txt', 'Moran', 41.5), A, B)
  expect(s.resultsOf(1)[0].text).toMatch(/duplicate of a\.txt/)
  expect(first).toMatchObject({
    reason: 'verified',
    detail: expect.stringMatching(/1 duplicate not entered/),
  })

  write(s.folder, { 'again.txt': FILES['b.txt'] })
  const { run, steps, unknown, flags } = await s.night()
  expect([steps, flags]).toEqual([0, []])
  expect(unknown).toEqual([{ item: 'again.txt', why: expect.stringMatching(/duplicate of Keane_12/) }])
  await s.call('correct', { run, item: 'again.txt', values: { supplier: 'Keane', total: '12' } })
  expect(s.rows()).toEqual([ROW_A, ROW_B, 'Keane_12.00 (2).txt,Keane,12.00'])
})

test('an undone run does not go on saying that its items are done', async () => {
  const s = await job()
  const { run } = await s.night(A, B)
  await s.undo(run, { toStep: 2 })
  expect((await s.call('summary', { run })).detail).toMatch(/and then partly undone: 1 of 2 items done/)
})

test("a letter that the table's encoding lacks is refused, naming the table", async () => {
  const ledger = Buffer.from('file,supplier,total\nx,M\xfcller & S\xf6hne,1.00\n', 'latin1')
  const s = await job({ files: { 'a.txt': 'Moran 41.50', 'ledger.csv': ledger } })
  await s.night(record('a.txt', 'Łódź', 41.5))
  expect(s.resultsOf(1)[0].text).toMatch(/ledger.csv cannot take the row: .*"Ł"/)
  expect(s.names()).toEqual(['a.txt', 'ledger.csv'])
})
