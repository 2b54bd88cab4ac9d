import { expect, test } from 'vitest'
import { shiftFormula } from '../../src/main/documents/workbook/formula.ts'
import { cellText, numberValue } from '../../src/main/documents/workbook/values.ts'
import { sourcesIn } from '../../src/main/evidence/values.ts'
import { parseRange, rangeText } from '../../src/shared/text/cells.ts'
import { withoutSheetLabels } from '../../src/main/evidence/sheet-labels.ts'
import { failure, toolsOn } from '../tools/toolbox.ts'
import { zipOf } from './samples.ts'

const read = async (file: Uint8Array, input = {}) => (await toolsOn({ file }).read('file', input)).text
const linesOf = async (file: Uint8Array, input = {}) => (await read(file, input)).trimEnd().split('\n')

const links = (...all: string[][]) =>
  `<Relationships>${all.map(([type, target, id = type]) => `<Relationship Id="${id}" Type="x/${type}" Target="${target}"/>`).join('')}</Relationships>`
const cell = (at: string, value: string | number, more = '') =>
  typeof value === 'number'
    ? `<c r="${at}">${more}<v>${value}</v></c>`
    : `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`
const row = (number: number, ...cells: string[]) => `<row r="${number}">${cells.join('')}</row>`

/** The second sheet is hidden and lists two fish. Each of `parts` is linked from the first by its name. */
const book = (rows: string, { around = '', top = '', parts = {}, files = {} } = {}) =>
  zipOf({
    '_rels/.rels': links(['officeDocument', 'xl/workbook.xml']),
    'xl/_rels/workbook.xml.rels': links(
      ['worksheet', 'a.xml', 'a'],
      ['worksheet', 'b.xml', 'b'],
      ['styles', 'styles.xml'],
      ['person', 'people.xml'],
      ['sharedStrings', 'left-out.xml'],
    ),
    'xl/workbook.xml': `<workbook>${top}<sheet name="Stock" r:id="a"/><sheet name="Al's list" state="hidden" r:id="b"/></workbook>`,
    'xl/styles.xml':
      '<s><fonts><font/><font><strike/></font></fonts><cellXfs><xf/><xf fontId="1"/></cellXfs></s>',
    'xl/people.xml': '<personList><person id="p" displayName="Bo"/></personList>',
    'xl/a.xml': `<worksheet><sheetData>${rows}</sheetData>${around}</worksheet>`,
    'xl/b.xml': `<worksheet><sheetData>${row(1, cell('A1', 'Cod')) + row(2, cell('A2', 'Hake'))}</sheetData></worksheet>`,
    'xl/_rels/a.xml.rels': links(
      ['hyperlink', 'https://a.example/p'],
      ...Object.keys(parts).map((type) => [type, `${type}.xml`]),
    ),
    ...Object.fromEntries(Object.entries(parts).map(([type, xml]) => [`xl/${type}.xml`, xml])),
    ...files,
  })

/** The first sheet's lines, without its title. */
const stock = async (...made: Parameters<typeof book>) =>
  (await linesOf(await book(...made), { range: 'A:XFD' })).slice(1)

test.each([
  ['0.00;[Red]0.00', -250, '-250'],
  ['#,##0;(#,##0)', -1234.5, '-1234.5'],
  ['0%', 0.175, '17.5%'],
  ['0%', 0.07, '7%'],
  ['0.0"%"', 17.5, '17.5%'],
  ['General', 0.1 + 0.2, '0.3'],
  ['General', 1234567890123456, '1234567890123456'],
  ['0.00E+00', 1e-7, '0.0000001'],
  ['# ?/4', 1.3, '1.3'],
  [';;;', 9, '9'],
  ['00000', 123, '00123'],
  ['"INV-"0000', 42, 'INV-0042'],
  ['0.0" kg"', 41.55, '41.55 kg'],
  ['0.0 m', 2.25, '2.25 m'],
  ['[$€-1809]#,##0.00', 1234.567, '€1234.567'],
  ['_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)', -5, '$-5'],
  ['0" DR";0" CR"', -3, '-3 CR'],
  ['#,##0,"k"', 1234567, '1234567 [shown as 1,235k]'],
  ['000-0000', 5551234, '5551234 [shown as 555-1234]'],
  ['"Yes";;"No"', 0, '0 [shown as No]'],
  ['m/d/yy', 46085.5, '2026-03-04 12:00'],
  ['mmm', 46085, '2026-03-04'],
  ['[$-F800]dddd\\,\\ mmmm', 46085, '2026-03-04'],
  ['h:mm', 46085.999999999, '2026-03-05'],
  ['hh:mm:00', 0.5, '12:00'],
  ['Standard', 46085, '46085'],
  ['h:mm AM/PM', 0.75, '18:00'],
  ['mm:ss.0', 1.5 / 86400, '00:00:01.500'],
  ['[h]:mm', 1.5, '36:00'],
  ['[h]:mm', -0.25, '-06:00'],
  ['d/m/y', 59, '1900-02-28'],
  ['d/m/y', 61, '1900-03-01'],
  ['d/m/y', 5391234567890, '5391234567890'],
])('the format %s does not hide %s', (format, value, text) => {
  expect(cellText({ value: numberValue(value, format, false), format })).toBe(text)
})

test.each([
  ['A1+$B1+C$1+$D$1', 'B3+$B3+D$1+$D$1'],
  ['SUM(A:A,1:2,A1:B2)', 'SUM(B:B,3:4,B3:C4)'],
  [
    `LOG10(A1)&"A1"&'Q1 A1'!A1&Q1!A1&T[[#This Row],[A1]]&RATE_A1`,
    `LOG10(B3)&"A1"&'Q1 A1'!B3&Q1!B3&T[[#This Row],[A1]]&RATE_A1`,
  ],
  ['XFD1*1E5', '#REF!*1E5'],
])('%s is copied two rows down and one column across', (formula, copied) => {
  expect(shiftFormula(formula, 2, 1)).toBe(copied)
})

test('a range is read in each usual spelling, and nothing else is', () => {
  const spelled = ['b2', '$D$9:A1', 'B:C', '5:9', 'A5:D'].map((range) => rangeText(parseRange(range)))
  expect(spelled).toEqual(['B2', 'A1:D9', 'B1:C1048576', 'A5:XFD9', 'A5:D1048576'])
  expect(['', 'A0', 'XFE1', 'A1048577', 'A1:B2:C3', 'total'].filter(parseRange)).toEqual([])
})

test('text is told from the number, truth or formula that it looks like', async () => {
  const texts = ['007', 'TRUE', '=A1', '1,5', 'x [=A1]', 'Quay ', '12 Quay St']
  const [, line] = await stock(row(1, ...texts.map((text, at) => cell(`${'ABCDEFG'[at]}1`, text))))
  expect(line).toBe('[1]\t"007"\t"TRUE"\t"=A1"\t"1,5"\t"x [=A1]"\t"Quay "\t12 Quay St')
})

test('each formula is shown as it reads in its own cell, even on a page without the first', async () => {
  const rows =
    row(
      1,
      cell('A1', 2, '<f t="shared" si="0" ref="A1:A2">C1*2</f>'),
      cell('B1', 5, '<f t="array" ref="B1:B2">C1:C2</f>'),
    ) + row(2, cell('A2', 4, '<f t="shared" si="0"/>'), '<c><f>A2</f><v/></c><c t="str"><f>""</f><v></v></c>')
  expect(await stock(rows)).toContain('[1]\t2 [=C1*2]\t5 [array B1:B2 =C1:C2]')
  expect(await linesOf(await book(rows), { range: '2:2' })).toContain(
    '[2]\t4 [=C2*2]\t[not calculated: =A2]\t[=""]',
  )
})

test('the zeros that XlsxWriter stores for its formulas are not taken for results', async () => {
  const rows = row(1, cell('A1', 0, '<f t="array" ref="A1:B1">C1:D1</f>'), cell('B1', 0), cell('C1', 0))
  const top = '<fileVersion rupBuild="4505"/><calcPr fullCalcOnLoad="1"/>'
  expect(await stock(rows, { top })).toContain(
    '[1]\t[not calculated: array A1:B1 =C1:D1]\t[not calculated]\t0',
  )
  expect(await stock(rows)).toContain('[1]\t0 [array A1:B1 =C1:D1]\t0\t0')
})

test('what is hidden, filtered, merged, linked, raised or struck out is marked', async () => {
  const runs =
    '<r><rPr><strike/></rPr><t>40</t></r><r><t>45</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>1</t></r>'
  const rows = `${row(1, cell('A1', 'Prices'))}<row r="2" hidden="1"><c s="1"><v>3</v></c><c t="inlineStr"><is>${runs}</is></c></row>`
  const around =
    '<col min="2" max="2" hidden="1"/><mergeCell ref="A1:B1"/><hyperlink ref="A1" r:id="hyperlink" location="top"/>' +
    '<autoFilter ref="A1:B2"><filterColumn colId="1"><filters/></filterColumn></autoFilter>'
  expect(await stock(rows, { around })).toEqual([
    '[Filter in A1:B2] hides rows by column B',
    '[Row]\tA\tB hidden',
    '[1]\tPrices [merged A1:B1] [link: https://a.example/p#top]',
    '[2 hidden]\t[struck out: 3]\t[struck out: 40]45^(1)',
  ])
})

test('comments and threads stand beside their cells, empty ones too', async () => {
  const note = (at: string, text: string) =>
    `<comment ref="${at}" authorId="0"><text><t>${text}</t></text></comment>`
  const parts = {
    comments: `<comments><authors><author>Al</author></authors>${note('A1', 'Al:\nIn pounds')}${note('A3', 'Your version of Excel')}</comments>`,
    threadedComment:
      '<all><threadedComment ref="A3" personId="p"><text>Who fills this?</text></threadedComment></all>',
  }
  expect((await stock(row(1, cell('A1', 40)), { parts })).slice(1)).toEqual([
    '[1]\t40 [comment by Al: In pounds]',
    '[3]\t[comment by Bo: Who fills this?]',
  ])
})

test('tables, pivots, text boxes, charts, pictures and tick boxes are named', async () => {
  const from = '<from><col>3</col><row>1</row></from>'
  const shapes = [
    '<sp><p><r><t>Without VAT</t></r></p></sp>',
    '<graphicFrame><chart r:id="chart"/></graphicFrame>',
    '<AlternateContent><Choice><pic><cNvPr descr="Logo"/></pic></Choice><Fallback><sp><p><t>Old</t></p></sp></Fallback></AlternateContent>',
    '<sp><cNvPr id="7"/><p><r><t>Paid</t></r></p></sp>',
  ]
  const parts = {
    table: '<table displayName="Sales" ref="A1:B9"/>',
    pivotTable: '<pivot><location ref="F1:G4"/></pivot>',
    drawing: `<wsDr>${shapes.map((shape) => `<oneCellAnchor>${from}${shape}</oneCellAnchor>`).join('')}</wsDr>`,
    ctrlProp: '<formControlPr objectType="CheckBox" checked="Checked"/>',
  }
  const files = {
    'xl/_rels/drawing.xml.rels': links(['chart', 'chart.xml']),
    'xl/chart.xml': '<chart><title><p><t>Weights</t></p></title><val><f>Stock!B2:B9</f></val></chart>',
  }
  const around = `<control shapeId="7" r:id="ctrlProp"><controlPr>${from}</controlPr></control>`
  expect((await stock('', { parts, files, around })).slice(0, -1)).toEqual([
    '[Table in A1:B9] Sales',
    '[Pivot table (as last refreshed) in F1:G4]',
    '[Text box at D2] Without VAT',
    '[Chart at D2] Weights [=Stock!B2:B9]',
    '[Picture (not shown) at D2] Logo',
    '[Tick box at D2] [x] Paid',
  ])
})

test("a drop-down's choices are given, wherever they are kept", async () => {
  const list = (at: string, source: string) =>
    `<dataValidation type="list" sqref="${at}"><formula1>${source}</formula1></dataValidation>`
  const around =
    list('A1', '"Yes, No"') +
    list('A5:A9', '"Yes, No"') +
    list('B1', 'Fish') +
    `<dataValidation type="list"><formula1><f>'Al''s list'!$A$2</f></formula1><sqref>C1</sqref></dataValidation>` +
    '<dataValidation type="date" operator="greaterThan" sqref="D1" prompt="Landed"><formula1>46085</formula1></dataValidation>'
  const top = `<definedName name="Fish">'Al''s list'!$A:$A</definedName>`
  expect((await stock('', { around, top })).slice(0, -1)).toEqual([
    '[Drop-down in A1 A5:A9] "Yes", "No"',
    '[Drop-down in B1] "Cod", "Hake" from [=Fish]',
    `[Drop-down in C1] "Hake" from [='Al''s list'!$A$2]`,
    '[Entry in D1] a date greater than 2026-03-04 [prompt: Landed]',
  ])
})

test('a cell after a gap has its letter, and a far one costs nothing', async () => {
  const rows = `${row(1, cell('A1', 1), cell('C1', 3))}<row r="2"><c s="1"/></row>${row(1_048_576, cell('XFD1048576', 5))}`
  expect(await linesOf(await book(rows))).toEqual([
    `[Sheets] "Stock" [2 rows], "Al's list" [hidden, 2 rows]`,
    '[Sheet 1 of 2: Stock] [2 rows, the last is row 1048576]',
    '[Row]\tA\tB\tC',
    '[1]\t1\t\t[C] 3',
    '[1048576]\t\t\t\t[XFD] 5',
    "[Sheet 2 of 2, hidden: Al's list] [2 rows]",
    '[Row]\tA',
    '[1]\tCod',
    '[2]\tHake',
  ])
})

const long = () =>
  book(
    row(1, cell('A1', 'crate'), cell('B1', 'kg')) +
      Array.from({ length: 2999 }, (_, at) =>
        row(at + 2, cell(`A${at + 2}`, 'cod'), cell(`B${at + 2}`, 41.5)),
      ).join(''),
  )

test('a sheet and a range can be chosen', async () => {
  const file = await long()
  expect(await linesOf(file, { range: 'b2999:B' })).toEqual([
    '[Sheet 1 of 2: Stock] [3,000 rows]',
    '[Row]\tB',
    '[Headings in row 1]\tkg',
    '[2999]\t41.5',
    '[3000]\t41.5',
  ])
  for (const input of [
    { sheet: "AL'S LIST", range: 'A2' },
    { sheet: '2', range: '2' },
    { range: "'Al''s list'!A2" },
  ])
    expect((await linesOf(file, input)).slice(1)).toEqual(['[Row]\tA', '[2]\tHake'])
  expect(await read(file, { range: 'A4000' })).toContain('[Those cells are empty.]')
  expect(await read(file, { sheet: 'Stock' })).toMatch(/Repeat this call with offset=\d+\.\]$/)
  await expect(read(file, { sheet: 'Sales' })).rejects.toMatchObject(
    failure(/no sheet "Sales".*"Stock", "Al's list"/),
  )
  await expect(read(file, { range: 'A1-B2' })).rejects.toMatchObject(failure(/not a range.*A1:D20/))
  await expect(read(file, { offset: 9000 })).rejects.toMatchObject(failure(/past the end.*3,007 lines/))
})

test('the pages give each row once, and each says which sheet and columns it shows', async () => {
  const tools = toolsOn({ file: await long() }, 12_000)
  const numbers: number[] = []
  for (let offset = 1; offset;) {
    const { text } = await tools.read('file', { offset })
    expect(text).toMatch(/^\[Sheet 1 of 2: Stock\].*\n\[Row\]\tA\tB$/m)
    expect(Buffer.byteLength(text)).toBeLessThan(12_000)
    numbers.push(...Array.from(text.matchAll(/^\[(\d+)\]\tcod/gm), (found) => Number(found[1])))
    offset = Number(/offset=(\d+)/.exec(text)?.[1])
  }
  expect(numbers).toEqual(Array.from({ length: 2999 }, (_, at) => at + 2))
})

test('row numbers, counts and addresses are no source for a value', async () => {
  const rows = row(437, cell('A437', 12.5, '<f>SUM(B250:$B$260)*1.23</f>'), cell('B437', 'Lot 77'))
  const { call } = toolsOn({ file: await book(rows, { around: '<mergeCell ref="A437:A439"/>' }) })
  for (const text of [
    await call('read_file', { path: 'file' }),
    await call('search_files', { pattern: 'Lot' }),
  ])
    expect(sourcesIn(withoutSheetLabels(text)).map((value) => value.text)).toEqual(['12.5', '1.23', '77'])
  expect(withoutSheetLabels('[437] a line of a log')).toBe('[437] a line of a log')
})

test('rows are found whatever their prefix, and not inside a comment', async () => {
  const rows = `<!-- ${row(1, cell('A1', 1))} --><x:row r='2'><x:c><x:v>7</x:v></x:c></x:row>`
  expect(await stock(rows)).toEqual(['[Row]\tA', '[2]\t7'])
  await expect(stock('<row><c><v>1</v></c>')).rejects.toMatchObject(failure(/damaged/))
})

test('an .ods reads as an .xlsx does', async () => {
  const typed = (attributes: string, inside: string) =>
    `<t:table-cell o:value-type=${attributes}>${inside}</t:table-cell>`
  const p = (text: string) => `<x:p>${text}</x:p>`
  const rows = [
    `<t:table-row>${typed('"string" t:number-columns-spanned="2"', `<o:annotation>${p('Late')}</o:annotation>${p('Cod<x:s x:c="2"/>ends')}`)}<t:covered-table-cell/>`,
    `${typed('"percentage" o:value="0.175"', p('18%'))}<t:table-cell t:number-columns-repeated="16381"/></t:table-row>`,
    '<t:table-row t:number-rows-repeated="1000000"><t:table-cell/></t:table-row>',
    `<t:table-row t:number-rows-repeated="2" t:visibility="filter">${typed('"currency" o:currency="EUR" o:value="-2.5" t:number-columns-repeated="2"', p('2.50'))}</t:table-row>`,
    `<t:table-row>${typed('"date" o:date-value="2026-03-04T12:00:00"', p('3/4'))}${typed('"time" o:time-value="PT36H30M"', p('12:30'))}`,
    `${typed('"float" o:value="7" t:formula="of:=SUM([$Old.B2:.B9];1)"', p('007'))}<t:table-cell t:formula="of:=[.A1]"/></t:table-row>`,
  ]
  const file = await zipOf({
    mimetype: 'application/vnd.oasis.opendocument.spreadsheet',
    'content.xml':
      '<o:all><s:style s:family="table" s:name="h"><s:table-properties t:display="false"/></s:style>' +
      `<t:table t:name="Stock"><t:table-column/><t:table-column t:visibility="collapse"/>${rows.join('')}</t:table>` +
      '<t:table t:name="Old" t:style-name="h"/></o:all>',
  })
  expect((await linesOf(file)).slice(2)).toEqual([
    '[Row]\tA\tB hidden\tC\tD',
    '[1]\tCod  ends [merged A1:B1] [comment: Late]\t\t[C] 17.5%',
    '[1000002 hidden]\t-2.5 EUR\t-2.5 EUR',
    '[1000003 hidden]\t-2.5 EUR\t-2.5 EUR',
    '[1000004]\t2026-03-04 12:00\t36:30\t7 [shown as 007] [=SUM(Old!B2:B9,1)]\t[not calculated: =A1]',
    '[Sheet 2 of 2, hidden: Old] [no rows]',
  ])
})

test('an .xls is refused with what to save it as', async () => {
  const file = Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.from('Workbook\0', 'utf16le')])
  await expect(read(file)).rejects.toMatchObject(failure(/old Excel workbook \(\.xls\).*saved as \.xlsx\.$/))
})
