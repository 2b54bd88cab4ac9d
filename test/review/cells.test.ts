import { expect, test } from 'vitest'
import { xlsx } from '../documents/samples.ts'
import { SHELL, sh } from '../stopping/steps.ts'
import { scene, times } from '../support/scene.ts'

const cellOf = (value) => {
  if (typeof value === 'string') return `<c t="inlineStr"><is><t>${value}</t></is></c>`
  if (typeof value === 'number') return `<c><v>${value}</v></c>`
  return value ? `<c><f>${value.f}</f>${'v' in value ? `<v>${value.v}</v>` : ''}</c>` : '<c/>'
}
const book = (rows) => xlsx(rows.map((row) => `<row>${row.map(cellOf).join('')}</row>`).join(''))

/** What `diff` says when a command puts one workbook in the place of another. */
async function compared(before, after) {
  const files = { new: after, ...(before && { 'book.xlsx': before }) }
  const s = await scene({ files, task: { permissions: SHELL }, script: [sh('cp new book.xlsx')] })
  const { changes } = await s.call('diff', { run: (await s.run()).run })
  expect(await s.call('compare', { change: changes[0] })).toEqual(changes[0].compared)
  return changes[0].compared
}

const TOP = [['March'], ['crate', 'kg']]

test('a workbook is compared cell by cell, with what each cell is', async () => {
  const sum = (v) => ({ f: 'SUM(B3:B4)', v })
  const { text } = await compared(
    await book([
      ...TOP,
      ['cod', 40],
      ['hake', 2.5, 'wet'],
      ['all', sum(42.5)],
      ['twice', { f: 'B5*2', v: 85 }],
    ]),
    await book([...TOP, ['cod', '40'], ['hake', 7, null], ['all', sum(7), { f: 'B9' }], ['twice', 85]]),
  )
  expect(text.split('\n')).toEqual([
    'Sheet Stock',
    '  B3 (cod, kg): 40 → "40"',
    '  B4 (hake, kg): 2.5 → 7',
    '  C4 (hake): wet → (empty)',
    '  B5 (all, kg): 42.5 → 7 (recalculated)',
    '  C5 (all): (empty) → =B9 [not calculated]',
    '  B6 (twice, kg): =B5*2 [85] → 85',
  ])
})

test("a cell's text cannot pass for a formula or for another line", async () => {
  const { text } = await compared(undefined, await book([['=1+1'], ['a\n  B9: 1 → 2']]))
  expect(text.split('\n')).toEqual([
    'Sheet Stock (added)',
    '  A1: (empty) → "=1+1"',
    '  A2: (empty) → "a\\n  B9: 1 → 2"',
  ])
})

test('a long comparison says how much it leaves out', async () => {
  const rows = (n) => times(2100, () => [n, { f: 'A1', v: n }])
  const { grid, text } = await compared(await book(rows(1)), await book(rows(2)))
  expect(grid.sheets[0].rows).toHaveLength(2000)
  expect(text).toMatch(/100 more cells changed\. 1,900 more formulas have a new value\.$/)
})

test('a workbook that differs in no cell, or has been spoilt, says so', async () => {
  const before = await book(TOP)
  const reformatted = await xlsx(TOP.map((row) => `<row ht="30">${row.map(cellOf).join('')}</row>`).join(''))
  expect((await compared(before, reformatted)).text).toBe('No cell has another value or formula.')
  expect((await compared(before, 'crate,kg')).text).toMatch(
    /After: a file of 8 bytes.*Cannot compare book\.xlsx/,
  )
})
