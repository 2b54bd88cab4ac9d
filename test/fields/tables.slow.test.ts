import fs from 'node:fs'
import path from 'node:path'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { readTable } from '../../src/main/fields/table.ts'
import { book, cellsOf, data, f, partsOf } from '../sheets/books.ts'
import { scratch } from '../support/scene.ts'

const FIELDS = { supplier: 'text', date: 'date', total: 'money' }
const MORAN = { supplier: 'Moran', date: '2026-03-04', total: '41.50' }

async function entered(name, bytes, values = MORAN, over = '') {
  const root = scratch()
  if (bytes) fs.writeFileSync(path.join(root, name), await bytes)
  const table = await readTable({ root }, name, FIELDS)
  const after = await table.with(over ? table.rowOf(over) : undefined, 'm.jpg', values)
  fs.writeFileSync(path.join(root, name), after)
  const again = await readTable({ root }, name, FIELDS)
  expect(again.differences(again.rowOf('m.jpg'), values)).toEqual({})
  return after
}

test.each([
  ['no final newline', 'file,supplier,date,total\na,b,c,1', '\nm.jpg,Moran,2026-03-04,41.50\n'],
  [
    'other headings',
    ' Total (EUR) ,Note,DATE,File name,Supplier\r\n1.00,"x\ny",,,z\r\n',
    '41.50,,2026-03-04,m.jpg,Moran\r\n',
  ],
  ['semicolons', 'file;supplier;date;total\na;b, c, d, e;;1,00\n', 'm.jpg;Moran;2026-03-04;41,50\n'],
  ['semicolons and points', 'file;supplier;date;total\na;b;;1.00\n', 'm.jpg;Moran;2026-03-04;41.50\n'],
  ['tabs', 'file\tsupplier\tdate\ttotal\ra\tb\t\t1,00\r', 'm.jpg\tMoran\t2026-03-04\t41,50\r'],
  ['a sep= line', 'sep=|\nfile|supplier|date|total\n', 'm.jpg|Moran|2026-03-04|41.50\n'],
  ['titles', 'Total, so far\n\nfile;supplier;date;total\n', 'm.jpg;Moran;2026-03-04;41,50\n'],
  [
    'a supplier called Total',
    'file,supplier,date,total\n,Total,04.03.2026,1\n',
    'm.jpg,Moran,2026-03-04,41.50\n',
  ],
])('a CSV ledger with %s only grows', async (_kind, before, row) => {
  expect((await entered('l.csv', before)).toString()).toBe(before + row)
})

test.each(['utf-16le', 'utf-16be', 'utf-8', 'windows-1252'])('a ledger stays in %s', async (encoding) => {
  const before = 'file,supplier,date,total\na,Café für Bäcker,,1\n'
  const saved = (text) => iconv.encode(text, encoding, { addBOM: true })
  expect(await entered('l.csv', saved(before), { ...MORAN, supplier: 'Müller' })).toEqual(
    saved(`${before}m.jpg,Müller,2026-03-04,41.50\n`),
  )
})

test('a row goes above the totals, and missing columns go on the right', async () => {
  const after = await entered('l.csv', 'Supplier,Total\nKeane,1,unheaded\nTotal,1\n\nChecked\n')
  expect(after.toString()).toBe(
    'Supplier,Total,,file,date\nKeane,1,unheaded\nMoran,41.50,,m.jpg,2026-03-04\nTotal,1\n\nChecked\n',
  )
})

test('a row that is replaced keeps its other cells, and text stays text', async () => {
  const before = 'file,supplier,date,total,note\n"a.jpg",x,4/3/26,"41.5", "kept" \n'
  const after = await entered('l.csv', before, { ...MORAN, supplier: '=1;"2"' }, 'a.jpg')
  expect(after.toString().split('\n')[1]).toBe(`m.jpg,"'=1;""2""",2026-03-04,"41.5", "kept" `)
})

test('a table that cannot be followed is refused', async () => {
  await expect(entered('l.csv', 'Datum;Betrag\n')).rejects.toThrow(/none of the headings/)
  await expect(entered('l.csv', 'file,total\n"a,1\n')).rejects.toThrow(/Row 2 .* never closed/)
})

test('a new workbook has real dates and amounts, and text that is no formula', async () => {
  const after = await entered('l.xlsx', undefined, { ...MORAN, supplier: '=1+1' })
  expect(await cellsOf(after)).toMatchObject({ values: { A1: 'file', B2: '=1+1', C2: 46085, D2: 41.5 } })
  expect((await partsOf(after))['xl/styles.xml']).toMatch(/numFmtId="14".*numFmtId="2"/)
})

const HEADINGS = ['File', 'Supplier', 'Date', 'Total', 'So far']
const ROWS = [
  ['a.jpg', 'Keane', null, 1, f('SUM($D$3:D3)', 1)],
  ['b.jpg', 'Walsh', null, 2, f('SUM($D$3:D4)', 3)],
]

test('a totals row moves down and takes in the new row, and whatever names it follows', async () => {
  const rules = '<mergeCells><mergeCell ref="A5:C5"/></mergeCells><conditionalFormatting sqref="D3:D4"/>'
  const sheets = {
    Cover: data([[f("'My list'!D5*2", 6), f('D5', 0)]]),
    'My list':
      data([['Purchases'], HEADINGS, ...ROWS, ['All', null, null, f('SUM(D3:D4)', 3)], ['Checked']]) + rules,
  }
  const tail = '<definedNames><definedName name="All">\'My list\'!$D$5</definedName></definedNames>'
  const after = await entered('l.xlsx', book(sheets, { tail }))
  const { values, formulas } = await cellsOf(after)
  expect(formulas).toMatchObject({ A1: "'My list'!D6*2", B1: 'D5', 'My list!E4': 'SUM($D$3:D4)' })
  expect(values).toMatchObject({ A1: 89, 'My list!E5': 44.5, 'My list!D6': 44.5, 'My list!A7': 'Checked' })
  const parts = await partsOf(after)
  expect(parts['xl/s2.xml']).toContain('ref="A6:C6"/></mergeCells><conditionalFormatting sqref="D3:D5"')
  expect(parts['xl/workbook.xml']).toContain('$D$6')
})

test.each([
  ['SUM(D4)', 43.5],
  ['SUM(D4:D4)', 43.5],
  ['SUM(D2:D4)', 44.5],
])('the total %s takes in the new row', async (formula, total) => {
  const rows = [['Purchases'], HEADINGS, ...ROWS, ['Total', null, null, f(formula, 0)]]
  expect((await cellsOf(await entered('l.xlsx', book({ S: data(rows) })))).values.D6).toBe(total)
})

test('an empty row that the totals cover is filled, and nothing moves', async () => {
  const rows = [['Purchases'], HEADINGS, ...ROWS, [], [], ['Total', null, null, f('SUM(D3:D6)', 3)]]
  const { values } = await cellsOf(await entered('l.xlsx', book({ S: data(rows) })))
  expect(values).toMatchObject({ A5: 'm.jpg', D7: 44.5 })
})

test.each([0, 1])('an Excel table with %i totals rows grows', async (totals) => {
  const twice = 'L[[#This Row],[Total]]*2'
  const rows = [
    HEADINGS,
    ['a.jpg', 'Keane', null, 1, f(twice, 2)],
    ['Total', null, null, f('SUBTOTAL(109,L[Total])', 1)],
  ]
  const columns = HEADINGS.map(
    (name, at) =>
      `<tableColumn id="${at + 1}" name="${name}">${at === 4 ? `<calculatedColumnFormula>${twice}</calculatedColumnFormula>` : ''}</tableColumn>`,
  )
  const table = `<table displayName="L" ref="A1:E${2 + totals}" totalsRowCount="${totals}"><autoFilter ref="A1:E2"/><tableColumns>${columns.join('')}</tableColumns></table>`
  const sheets = { S: data(rows.slice(0, 2 + totals)), Other: data([[f('SUM(L[Total])', 1)]]) }
  const after = await entered('l.xlsx', book(sheets, { table }))
  expect((await cellsOf(after)).values).toMatchObject({
    E3: 83,
    'Other!A1': 42.5,
    ...(totals && { D4: 42.5 }),
  })
  expect((await partsOf(after))['xl/table.xml'].match(/(?<= ref=")[^"]+/g)).toEqual([
    `A1:E${3 + totals}`,
    'A1:E3',
  ])
})
