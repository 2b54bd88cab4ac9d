import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { withEndedRun } from '../../src/main/runs/reopen.ts'
import { temporaryBeside } from '../../src/main/workspace/atomic-write.ts'
import { call, write } from '../support/scene.ts'
import { treeOf } from '../undo/trees.ts'
import { A, B, ROW_A, ROW_B, enter, job } from './job.ts'

const WRONG = enter('b.txt', 'Keane', 41.5)
const UNKNOWN = call('report_unknown', { item: 'b.txt', why: 'It is smudged.' })

async function ended(steps, options) {
  const s = await job(options)
  const before = treeOf(s.folder)
  const { run, head } = await s.night(...steps)
  return {
    ...s,
    run,
    head,
    before,
    correct: (values, item = 'b.txt') => s.call('correct', { run, item, values }),
    takeBack: () => s.call('undoCorrection', { run, item: 'b.txt' }),
    summary: () => s.call('summary', { run }),
  }
}

test('a correction is said to follow only the ending that it followed', async () => {
  const s = await ended([A, WRONG[1]])
  await s.correct({ total: '12' })
  expect((await s.summary()).detail).toContain('and then a person has corrected 1 item')
  await s.call('resume', { run: s.run, limits: {}, note: 'Look again.' })
  await s.host.live.get(s.run)?.done
  expect(await s.summary()).toMatchObject({
    reason: 'verified',
    detail: expect.not.stringContaining('corrected'),
    values: { corrected: 1 },
  })
})

test('a correction changes the name, the row and the record, and each can be taken back', async () => {
  const s = await ended([A, WRONG[1]])
  const asRun = [treeOf(s.folder), new Set((await s.summary()).flags)]
  expect(asRun[1].size).toBe(2)
  await s.correct({ total: '12' })
  expect(s.rows()).toEqual([ROW_A, ROW_B])
  expect(await s.summary()).toMatchObject({ flags: [], values: { corrected: 1 }, undone: false })
  await s.correct({ supplier: 'Keane Ltd' }, 'Keane_12.00.txt')
  expect(await s.takeBack()).toMatchObject({ path: 'Keane_12.00.txt', values: { supplier: 'Keane' } })
  await s.takeBack()
  expect([s.names(), new Set((await s.summary()).flags)]).toEqual([
    Object.keys(asRun[0]).toSorted(),
    asRun[1],
  ])
  await expect(s.takeBack()).rejects.toThrow(/no correction/)
  await s.correct({ total: '12' })
  await s.undo(s.run)
  expect(treeOf(s.folder)).toEqual(s.before)
})

test('accepting an item, or giving it the values that it has, settles its flags', async () => {
  const s = await ended([A, WRONG[1]])
  await s.correct({ total: '41,50' })
  expect((await s.summary()).flags).toEqual([])
  await s.call('acceptItem', { run: s.run, item: 'b.txt', isAccepted: false })
  expect((await s.summary()).flags).not.toEqual([])
})

test('an acceptance holds only for the values that were accepted', async () => {
  const s = await ended([WRONG, B[1], A])
  await s.correct({ total: '12' })
  const doubtfulAfter = async (toStep) => {
    await s.undo(s.run, { toStep })
    return (await s.summary()).to_review.doubtful
  }
  expect([await doubtfulAfter(2), await doubtfulAfter(5)]).toEqual([1, 0])
  expect(s.itemsOf(s.run)[1].isAccepted).toBe(true)
})

test('a resumed run cannot record over a correction', async () => {
  const s = await ended([WRONG], { task: { limits: { steps: 2 } } })
  await s.correct({ total: '12' })
  s.plan(WRONG[1], A)
  await s.call('resume', { run: s.run, limits: { steps: 9 } })
  expect((await s.host.live.get(s.run).done).reason).toBe('verified')
  expect(s.resultsOf(3)[0].text).toContain('corrected total to 12.00')
  expect(s.rows()).toEqual([ROW_B, ROW_A])
})

test('an unknown item is recorded, counts as done on the next night, and is unknown again if that is undone', async () => {
  const s = await ended([A, UNKNOWN])
  await expect(s.correct({ total: '12' })).rejects.toThrow('supplier is missing.')
  for (const undo of [s.takeBack, () => s.undo(s.run, { toStep: 3 })]) {
    await s.correct({ supplier: 'Keane', total: '12' })
    expect(await s.summary()).toMatchObject({
      unknown: [],
      detail: expect.stringMatching(/2 of 2 items done\.$/),
    })
    expect(s.events((await s.night()).run)[0].skipped).toMatchObject({ done: 2, unknown: 0 })
    await undo()
    expect([(await s.summary()).unknown, s.rows()]).toEqual([
      [{ item: 'b.txt', why: 'It is smudged.' }],
      [ROW_A],
    ])
  }
})

test('an earlier night is corrected among later rows', async () => {
  const s = await ended([A, WRONG])
  write(s.folder, { 'c.txt': 'Walsh 3.00' })
  await s.night(enter('c.txt', 'Walsh', 3))
  await s.correct({ total: '12' })
  expect(s.rows()).toEqual([ROW_A, ROW_B, 'Walsh_3.00.txt,Walsh,3.00'])
})

test.each([
  ['renamed', (at) => fs.renameSync(at('Keane_41.50.txt'), at('mine.txt')), /no longer there/],
  ['edited', (at) => fs.appendFileSync(at('Keane_41.50.txt'), '!'), /edited or replaced/],
  [
    'row edited',
    (at) => fs.writeFileSync(at('ledger.csv'), 'file,supplier,total\nKeane_41.50.txt,Keane,13'),
    /total is "13"/,
  ],
  ['row removed', (at) => fs.writeFileSync(at('ledger.csv'), 'file,supplier,total'), /no longer has a row/],
  ['table open', (at) => fs.writeFileSync(at('~$ledger.csv'), ''), /open in Excel/],
])('%s by hand: a correction is refused and changes nothing', async (what, meddle, message) => {
  const s = await ended([A, WRONG])
  meddle((name) => path.join(s.folder, name))
  const meddled = treeOf(s.folder)
  await expect(s.correct({ total: '12' })).rejects.toThrow(message)
  expect([treeOf(s.folder), (await s.summary()).items.done]).toEqual([meddled, what === 'renamed' ? 1 : 2])
})

test('what was typed in the other cells of a row stays', async () => {
  const s = await ended([A, WRONG])
  write(s.folder, { 'ledger.csv': 'file,supplier,total,note\nKeane_41.50.txt,J. Keane,41.5,paid\n' })
  await s.correct({ total: '12' })
  expect(s.rows()).toEqual(['Keane_12.00.txt,J. Keane,12.00,paid'])
})

test('a correction that a crash cut short is finished by giving it again, with no second row', async () => {
  const s = await ended([A, WRONG])
  const [from, to] = ['Keane_41.50.txt', 'Keane_12.00.txt']
  await withEndedRun(s.host, s.run, (journal) => {
    journal.record({ type: 'correction.started', item: 'b.txt', paths: [from, to, 'ledger.csv'] })
    fs.renameSync(path.join(s.folder, from), path.join(s.folder, to))
    fs.writeFileSync(temporaryBeside(path.join(s.folder, 'ledger.csv')), 'file,supp')
  })
  expect((await s.summary()).items).toMatchObject({ done: 1, left: 1 })
  // Looking at a run changes nothing in its folder, not even its own leftovers.
  expect(s.names()).toHaveLength(4)
  await s.correct({ supplier: 'Keane', total: '12' })
  expect(s.rows()).toEqual([ROW_A, ROW_B])
  expect(s.names()).toEqual([to, 'Moran_41.50.txt', 'ledger.csv'])
})

test('a staged run is corrected in its copy, and applied with the correction', async () => {
  const s = await ended([A], { task: { staged: true } })
  await s.correct({ supplier: 'Keane', total: '12' })
  expect(treeOf(s.folder)).toEqual(s.before)
  await s.call('apply', { run: s.run, unseen: true })
  expect(s.rows()).toEqual([ROW_A, ROW_B])
})

test('without fields, the command gives a file its right name', async () => {
  const items = { fields: undefined, rename: undefined, table: undefined, renamed_to: '_\\d' }
  const s = await ended([A[0], call('move_file', { from: 'a.txt', to: 'Moran_41.txt' }), B[0], UNKNOWN], {
    items,
  })
  await expect(s.correct({ name: '../x_1' })).rejects.toThrow(/cannot be a name/)
  await expect(s.correct({ name: 'Keane' })).rejects.toThrow(/renamed_to/)
  await expect(s.correct({ name: 'moran_41' })).rejects.toThrow(/already/)
  const { code, stdout } = await s.cli('correct', s.run, './b.txt', 'name=Keane_12.00')
  expect([code, stdout]).toEqual([0, 'b.txt is now Keane_12.00.txt\n'])
  expect((await s.summary()).items).toMatchObject({ done: 2 })
  expect((await s.cli('verify', s.run, '--head', s.head)).code).toBe(0)
  await s.takeBack()
  expect([s.exists('b.txt'), (await s.summary()).items.unknown]).toEqual([true, 1])
})
