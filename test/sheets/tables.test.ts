import { expect, test } from 'vitest'
import { book, data, edit, f } from './books.ts'

const DOUBLE = 'Catch[[#This Row],[kg]]*2'
const ROWS = [
  ['crate', 'kg', 'price'],
  ['cod', 40, f(DOUBLE, 80)],
  ['hake', 2, f(DOUBLE, 4)],
]
const TOTALS = ['Total', null, f('SUBTOTAL(109,Catch[price])', 84)]

const catchOf = (below: unknown[][] = [], hasTotals = false, elsewhere = f('SUM(Catch[price])', 84)) =>
  book(
    { S: data([...ROWS, ...below]), Summary: data([[elsewhere, f('ROWS(Catch)', 2)]]) },
    {
      table: `<table displayName="Catch" ref="A1:C${hasTotals ? '4" totalsRowCount="1' : 3}"><autoFilter ref="A1:C3"/><tableColumns count="3"><tableColumn id="1" name="crate"/><tableColumn id="2" name="kg"/><tableColumn id="5" name="price"><calculatedColumnFormula>${DOUBLE}</calculatedColumnFormula></tableColumn></tableColumns></table>`,
    },
  )
const refsOf = ({ parts }) => parts['xl/table.xml'].match(/(?<= ref=")[^"]+/g)

test('rows written under a table join it, with its formulas and styles', async () => {
  const after = await edit(catchOf(), { A4: 'ling', B4: 5, B5: 1, A7: 'a note' })
  expect(refsOf(after)).toEqual(['A1:C5', 'A1:C5'])
  expect(after.values).toMatchObject({ C4: 10, C5: 2, 'Summary!A1': 96, 'Summary!B1': 4 })
  expect(after.xml).toContain('<c r="B5" s="1">')
  expect(after.note).toContain('Table Catch is now A1:C5.')
})

test('a table does not take in what was already under it, or a total of itself', async () => {
  expect(refsOf(await edit(catchOf([['note']]), { B4: 5 }))).toEqual(['A1:C3', 'A1:C3'])
  const totalled = await edit(catchOf(), { A4: 'all', B4: f('SUM(Catch[kg])') })
  expect([refsOf(totalled)[0], totalled.values.B4]).toEqual(['A1:C3', 42])
})

test('a heading beside a table adds a column', async () => {
  const after = await edit(catchOf(), { D1: 'a "b"', D2: f('[@kg]+1') })
  expect(after.parts['xl/table.xml']).toMatch(
    /ref="A1:D3".*count="4".*<tableColumn id="6" name="a &quot;b&quot;"\/>/,
  )
  expect([after.formulas.D2, after.values.D2]).toEqual(['Catch[[#This Row],[kg]]+1', 41])
})

test('a heading renames its column, unless that would break the table or a formula', async () => {
  expect((await edit(catchOf(), { A1: 'fish' })).parts['xl/table.xml']).toContain('id="1" name="fish"')
  await expect(edit(catchOf(), { B1: 'weight' })).rejects.toThrow(/use by that name/)
  await expect(edit(catchOf(), { A1: 'KG' })).rejects.toThrow(/same heading/)
  await expect(edit(catchOf(), { A1: null })).rejects.toThrow(/must be text/)
})

test('rows written over the totals push them down', async () => {
  const after = await edit(catchOf([TOTALS], true), { A4: 'ling', B4: 5, A5: 'sole', B5: 1 })
  expect(refsOf(after)).toEqual(['A1:C6', 'A1:C5'])
  expect(after.values).toMatchObject({ A4: 'ling', C4: 10, A6: 'Total', C6: 96, 'Summary!A1': 96 })
  const overFormula = await edit(catchOf([TOTALS], true), { A4: 'ling', C4: 5 })
  expect(overFormula.note).not.toContain('Warning')
})

test('totals stay where moving them would lose something or mislead a formula', async () => {
  const row = { A4: 'ling', B4: 5 }
  await expect(edit(catchOf([TOTALS, ['note']], true), row)).rejects.toThrow(/cells below are in use/)
  await expect(edit(catchOf([TOTALS], true, f('S!C4', 84)), row)).rejects.toThrow(/Summary!A1 names cells/)
})

test('a total can be changed, and the table says so', async () => {
  const { parts, values } = await edit(catchOf([TOTALS], true), { A4: 'All', B4: f('MAX([kg])') })
  expect(parts['xl/table.xml']).toMatch(
    /totalsRowLabel="All".*"custom"><totalsRowFormula>MAX\(Catch\[kg\]\)</,
  )
  expect(values.B4).toBe(40)
})

test('a total that names the rows of a table by address is said to miss new ones', async () => {
  const noteWith = async (total: string) => (await edit(catchOf([], false, f(total, 84)), { B4: 5 })).note
  expect(await noteWith('SUM(S!C2:C3)')).toContain('stop above the new rows: Summary!A1\n')
  expect(await noteWith('SUM(S!C:C)')).not.toContain('Warning')
})
