import { expect, test } from 'vitest'
import { zipOf } from '../documents/samples.ts'
import { book, data, edit, f, links, partsOf } from './books.ts'

const LEDGER = data([
  ['crate', 'kg'],
  ['cod', 40],
  ['hake', 2.5],
  ['all', f('SUM(B2:B3)', 42.5)],
])

test('only the cells named and their dependents change', async () => {
  const parts = { 'xl/charts/chart1.xml': '<chart>é</chart>', 'xl/vbaProject.bin': '\0\x01' }
  const before = await book(
    { Ledger: `${LEDGER}<!-- <row> --><drawing r:id="d"/>`, Other: data([[1]]) },
    { parts },
  )
  const old = await partsOf(before)
  expect((await edit(before, { B2: 70 })).parts).toEqual({
    ...old,
    'xl/s1.xml': old['xl/s1.xml'].replace('>40<', '>70<').replace('42.5', '72.5'),
    'xl/workbook.xml': old['xl/workbook.xml'].replace('</sheets>', '</sheets><calcPr fullCalcOnLoad="1"/>'),
  })
})

test('an edit that changes nothing keeps the bytes', async () => {
  const before = await book({ Ledger: LEDGER })
  expect((await edit(before, { B2: 40, Z9: null })).bytes).toBe(before)
})

test('new rows and cells go in order, with the style of their row or column', async () => {
  const sheet = `<dimension ref="B2:B4"/><cols><col min="3" max="4" style="1"/></cols><sheetData><row r="2" spans="2:2"><c r="B2"><v>1</v></c></row><row r="4" s="3" customFormat="1"/></sheetData>`
  const { xml } = await edit(book({ S: sheet }), { C9: 6, C4: 5, A3: 4, C2: 3, A2: 2, A1: true })
  expect(xml).toContain('<dimension ref="A1:C9"/>')
  expect(
    xml
      .match(/<c r="\w+"( s="\d")?/g)
      .join('')
      .replace(/<c r=|"/g, ' ')
      .replace(/ +/g, ' '),
  ).toBe(' A1 A2 B2 C2 s= 1 A3 C4 s= 3 C9 s= 1 ')
  expect(xml).not.toContain('spans')
})

test('prefixes, and rows and cells without addresses, are followed', async () => {
  const sheet = `<x:worksheet xmlns:x="x"><x:sheetData><x:row><x:c><x:v>1</x:v></x:c><x:c><x:v>2</x:v></x:c></x:row><x:row><x:c><x:f>A1+B1</x:f><x:v>3</x:v></x:c></x:row></x:sheetData></x:worksheet>`
  const { xml, values } = await edit(book({ S: '' }, { parts: { 'xl/s1.xml': sheet } }), {
    B1: 5,
    D1: 'a',
    A4: 1,
  })
  expect(values).toMatchObject({ A1: 1, B1: 5, D1: 'a', A2: 6, A4: 1 })
  expect(xml).not.toMatch(/<\/?(?!x:)\w/)
})

test.each(['=1+1', '007', ' a\tb\r\nc ', '<&>"\'', '\0\x1b\uffff', '_x0041_', '$& $1', 'Seán 😀', ''])(
  'the text %j stays as it is',
  async (text) => {
    const { values, formulas, xml } = await edit(book({ S: '<sheetData/>' }), { A1: text, B1: f('A1&""') })
    expect([values.A1, values.B1, formulas.A1]).toEqual([text, text, undefined])
    expect(xml).not.toMatch(/[^\P{Cc}\t\n]|\uffff/u)
  },
)

test('a date keeps a date format or gets one, once, and counts from 1904 where the workbook does', async () => {
  const sheet = '<sheetData><row r="1"><c r="A1" s="1"/><c r="B1" s="2"/><c r="C1" s="1"/></row></sheetData>'
  const day = { date: '2026-03-04' }
  const first = await edit(book({ S: sheet }), { A1: day, B1: day })
  const { values, xml, parts } = await edit(first.bytes, { C1: day, D1: { date: '2026-03-04T18:00' } })
  expect(values).toMatchObject({ A1: 46_085, D1: 46_085.75 })
  expect(xml.match(/(?<= s=")\d/g)).toEqual(['4', '2', '4', '5'])
  expect(parts['xl/styles.xml']).toMatch(/count="6".*<xf numFmtId="14" fontId="1" applyNumberFormat="1"\/>/)
  const old = await edit(book({ S: sheet }, { head: '<workbookPr date1904="1"/>' }), {
    A1: day,
    B1: f('YEAR(A1)'),
  })
  expect(old.values).toMatchObject({ A1: 44_623, B1: 2026 })
})

test('a date gets its format in a workbook that has no styles', async () => {
  const bytes = book({ S: '<sheetData/>' }, { parts: { 'xl/styles.xml': '<styleSheet/>' } })
  const { parts, xml } = await edit(bytes, { A1: { date: '2026-03-04' } })
  expect(xml).toContain('s="1"')
  expect(parts['xl/styles.xml']).toMatch(/<fonts.*<cellXfs count="2">.*numFmtId="14"/)
})

test('a missing workbook or sheet is created, and a name in another case is the same sheet', async () => {
  const made = await edit(undefined, { A1: 2 }, 'R&D "1"')
  const added = await edit(made.bytes, { A1: f(`'R&D "1"'!A1*2`) }, 'Totals')
  expect(added.note).toContain('Created the sheet Totals')
  const { values, note } = await edit(added.bytes, { A1: 5 }, 'r&d "1" ')
  expect(values['Totals!A1']).toBe(10)
  expect(note).not.toContain('Created')
})

test('a new sheet of a strict workbook is strict too', async () => {
  const parts = await partsOf(await book({ S: LEDGER }))
  const strict = 'xmlns="http://purl.oclc.org/ooxml/spreadsheetml/main"'
  parts['xl/workbook.xml'] = parts['xl/workbook.xml'].replace('<workbook', `<workbook ${strict}`)
  const after = (await edit(zipOf(parts), { A1: 1 }, 'New')).parts
  expect(after['xl/worksheets/sheet.xml']).toContain(strict)
  expect(after['xl/_rels/workbook.xml.rels']).toContain(
    'purl.oclc.org/ooxml/officeDocument/relationships/worksheet',
  )
})

const SHARED = `<sheetData>${[1, 2, 3]
  .map(
    (n) =>
      `<row r="${n}"><c r="A${n}"><v>${n}</v></c><c r="B${n}">${n === 1 ? '<f t="shared" ref="B1:B3" si="0">A1*2</f>' : '<f t="shared" si="0"/>'}<v>${n * 2}</v></c></row>`,
  )
  .join('')}</sheetData>`

test('the other cells of a shared formula keep theirs, whichever is edited', async () => {
  const first = await edit(book({ S: SHARED }), { B1: 9 })
  expect(first.formulas).toMatchObject({ B2: 'A2*2', B3: 'A3*2' })
  expect(first.xml).not.toContain('shared')
  expect(first.note).toContain('replaced by a constant or cleared: B1 (was =A1*2)')
  const member = await edit(book({ S: SHARED }), { B2: f('A2*3'), A3: 10 })
  expect(member.values).toMatchObject({ B1: 2, B2: 6, B3: 20 })
  expect(member.xml).toContain('<f t="shared" si="0"/><v>20</v>')
})

test('the calculation chain goes, with its links, when a formula does', async () => {
  expect(JSON.stringify((await edit(book({ S: LEDGER }), { B4: null })).parts)).not.toContain('calcChain')
})

const array = (mark: string) =>
  book({
    S: `<sheetData><row r="1"><c r="A1"><v>1</v></c><c r="B1"${mark}><f t="array" ref="B1:B2">A1:A2*2</f><v>2</v></c></row><row r="2"><c r="A2"><v>2</v></c><c r="B2"><v>4</v></c></row></sheetData>`,
  })

test('an array formula is recalculated, and replaced only whole', async () => {
  expect((await edit(array(''), { A2: 5 })).values).toMatchObject({ B1: 2, B2: 10 })
  await expect(edit(array(''), { B1: 0 })).rejects.toThrow(/B1:B2.*Name all/)
  await expect(edit(array(' cm="1"'), { B2: 0 })).rejects.toThrow(/B1:B2.*first/)
  expect((await edit(array(''), { B1: 0, B2: 1 })).xml).not.toContain('<f')
  const { values, xml } = await edit(array(' cm="1"'), { B1: 0 })
  expect([values.B1, values.B2, xml.includes('cm=')]).toEqual([0, undefined, false])
})

test.each([
  ['=xlookup(1,A1:A2,B1:B2)', '_xlfn.XLOOKUP(1,A1:A2,B1:B2)'],
  ['_xlfn.CONCAT("IFS(",a1)', '_xlfn.CONCAT("IFS(",A1)'],
  ['LET(x,2,x*x)', '_xlfn.LET(_xlpm.x,2,_xlpm.x*_xlpm.x)'],
  ['SORT(A1#)', '_xlfn._xlws.SORT(_xlfn.ANCHORARRAY(A1))'],
])('%s is stored as %s', async (typed, stored) => {
  expect((await edit(book({ S: LEDGER }), { F1: f(typed) })).formulas.F1).toBe(stored)
})

test('a formula that works on ranges cell by cell is stored as an array, and no other', async () => {
  const { xml, values, parts } = await edit(book({ S: LEDGER }), {
    D1: f('SUM(IF(B2:B3>3,B2:B3))'),
    D2: f('SUMPRODUCT((B2:B3>3)*B2:B3)'),
    E1: f('UNIQUE(A2:A3)'),
  })
  expect(xml.match(/(?<=cm="1"><f t="array" ref=")\w+/g)).toEqual(['D1', 'E1'])
  expect(values).toMatchObject({ D1: 40, D2: 40, E1: 'not calculated' })
  expect(parts['xl/metadata.xml']).toContain('XLDAPR')
})

test.each([
  [{ A0: 1 }, /A0 is not one cell/],
  [{ XFE1: 1 }, /not one cell/],
  [{ 'A1:B2': 1 }, /not one cell/],
  [{ A1: 1, a1: 2 }, /A1 is named twice/],
  [{ A1: 'x'.repeat(32_768) }, /over 32,767/],
  [{ A1: 1_234_567_890_123_456 }, /15 digits/],
  [{ A1: { date: '2026-02-30' } }, /real one/],
  [{ A1: { date: '04/03/2026' } }, /real one/],
  [{ A1: { date: '1899-12-31' } }, /before 1900/],
  [{ A1: f('SUM(B2;B3)') }, /does not parse/],
  [{ A1: f('SUM(B2') }, /does not parse/],
  [{ A1: f('') }, /does not parse/],
  [{ A1: f('IF(B2>0,"yes" "no")') }, /lacks a comma or an operator before "no"/],
  [{ A1: f('SUM(ABS(B2) ABS(B3))') }, /lacks a comma/],
  [{ A1: f('SUM(B2:B3)(1+B2)') }, /lacks a comma/],
  [{ A1: f('SUM (B2:B3)') }, /lacks a comma/],
  [{ A1: f('ROUND(B2)') }, /number of arguments/],
  [{ A1: f('Gone!A1') }, /no sheet Gone/],
  [{ A1: f('Sales[kg]') }, /no table/],
  [{ A1: f('[other.xlsx]S!A1') }, /another workbook/],
  [{ A1: f(`"${'x'.repeat(256)}"`) }, /over 255/],
  [{ A1: f(`${'ABS('.repeat(65)}1${')'.repeat(65)}`) }, /nested/],
  [{ A1: f('1+'.repeat(5000) + '1') }, /over 8192/],
  [{ D1: 1 }, /merged cells C1:D1/],
  [{ G2: 1 }, /pivot table at G1:H4/],
])('bad cells are refused (%#)', async (cells, message) => {
  const parts = {
    'xl/_rels/s1.xml.rels': links(['pivotTable', 'p.xml']),
    'xl/p.xml': '<p><location ref="G1:H4"/></p>',
  }
  const sheet = `${LEDGER}<mergeCells><mergeCell ref="C1:D1"/></mergeCells>`
  await expect(edit(book({ S: sheet }, { parts }), cells)).rejects.toThrow(message)
})

test.each(['a/b', 'x'.repeat(32), "'a", 'history'])('no sheet is named %s', async (name) => {
  await expect(edit(book({ S: LEDGER }), { A1: 1 }, name)).rejects.toThrow(/sheet's name/)
})

test('protection holds, but for the cells that it leaves unlocked', async () => {
  const sheet = '<sheetData><row r="1"><c r="A1" s="3"/></row></sheetData><sheetProtection sheet="1"/>'
  const bytes = await book({ S: sheet }, { head: '<workbookProtection lockStructure="1"/>' })
  expect((await edit(bytes, { A1: 1 })).values.A1).toBe(1)
  await expect(edit(bytes, { B1: 1 })).rejects.toThrow(/B1 is locked/)
  await expect(edit(bytes, { A1: 1 }, 'New')).rejects.toThrow(/protected against new sheets/)
})

test("XlsxWriter's zeros do not pass for results once an edit has put a true one beside them", async () => {
  const sheet = data([[2, f('A1*2', 0), f('1+1', 0), f('OFFSET(A1,0,0)', 0)]])
  const written = { head: '<fileVersion rupBuild="4505"/>', tail: '<calcPr fullCalcOnLoad="1"/>' }
  const { values } = await edit(book({ S: sheet }, written), { A1: 3 })
  expect(values).toMatchObject({ B1: 6, C1: 'not calculated', D1: 'not calculated' })
})

test('a formula that gives a date shows as one, unless its cell has a format', async () => {
  const { note } = await edit(book({ S: data([[null, 1]]) }), {
    A1: { date: '2026-01-31' },
    B1: f('A1+30'),
    C1: f('IF(A1="","",A1+30)'),
    D1: f('EOMONTH(A1,1)'),
    E1: f('C1-A1'),
    F1: f('MONTH(A1)+1'),
  })
  expect(note).toContain('B1 = 46083, C1 = 2026-03-02, D1 = 2026-02-28, E1 = 30, F1 = 2')
})
