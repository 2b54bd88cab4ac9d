import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { toolsOn } from '../tools/toolbox.ts'
import { at, drawn, FONTS, stream, type PageParts } from './pdf-samples.ts'

const read = (file: Buffer) => toolsOn({ file }).read('file')
const textOf = async (content: string, parts?: PageParts) =>
  (await read(drawn(content, parts))).text.split('\n').slice(2).join('\n')

const STATEMENT = [
  [at(50, 700, 'Entry'), at(306, 700, 'Debit'), at(400, 700, 'Credit')],
  [at(50, 688, 'Oats from the mill'), at(288, 688, '1,045.00')],
  [at(50, 676, 'Refund'), at(412, 676, '5.00')],
  [at(50, 664, 'Rye'), at(312, 664, '7.50')],
].flat()
const LAID_OUT = [
  'Entry                     Debit    Credit',
  'Oats from the mill      1,045.00',
  'Refund                              5.00',
  'Rye                         7.50',
].join('\n')

test('cells keep their columns, in whatever order they are drawn', async () => {
  const orders = await fc.sample(fc.shuffledSubarray(STATEMENT, { minLength: STATEMENT.length }), 8)
  for (const cells of [STATEMENT, ...orders]) expect(await textOf(cells.join(''))).toBe(LAID_OUT)
})

test.each([
  ['a turned page', '', '/Rotate 90'],
  ['turned text', '0 0.7 -0.7 0 590 0 cm ', ''],
  ['upside-down text', '-1 0 0 -1 600 800 cm ', ''],
  ['mirrored text', '-1 0 0 1 600 0 cm ', ''],
])('%s reads as if it were upright', async (_what, turn, page) => {
  expect(await textOf(turn + STATEMENT.join(''), { page })).toBe(LAID_OUT)
})

const letters = (text: string) => text.split('').map((letter, n) => at(50 + 6 * n, 700, letter))
const small = (x: number, y: number, text: string) => at(x, y, text, '/F 6 Tf')
const turned = (x: number, text: string) => `BT /F 10 Tf 0 1 -1 0 ${x} 700 Tm (${text}) Tj ET `

test.each([
  ['letters one by one', letters('Total 1100').join(''), 'Total 1100'],
  ['letters from the last', letters('Total 1100').toReversed().join(''), 'Total 1100'],
  ['a word in pieces', at(68, 700, 'oice') + at(50, 700, 'Inv'), 'Invoice'],
  ['spaced letters', at(50, 700, 'INVOICE 2025', '3 Tc'), 'INVOICE 2025'],
  ['a space that is only a gap', 'BT /F 10 Tf 50 700 Td [(net)-300(t)40(otal)] TJ ET', 'net total'],
  ['a space that is gone back over', 'BT /F 10 Tf 50 700 Td [(11 )600(.6)] TJ ET', '11.6'],
  [
    'stretched words',
    'BT /F 10 Tf 50 700 Td 140 Tz (last )Tj 70 Tz (long )Tj 120 Tz (ago)Tj ET',
    'last long ago',
  ],
  ['digits in tight cells', at(50, 700, '1') + at(58, 700, '0') + at(66, 700, '1'), '1 0 1'],
  ['cells that overlap', at(50, 700, 'A long name') + at(98, 700, '12.50'), 'A long name  12.50'],
  ['false bold', at(50, 700, 'Bill 1100') + at(50.3, 700, 'Bill 1100'), 'Bill 1100'],
  ['a shadow', at(51.5, 698.5, 'Bill') + at(50, 700, 'Bill'), 'Bill'],
  [
    'each letter twice',
    letters('1100')
      .map((letter) => letter + letter)
      .join(''),
    '1100',
  ],
  ['one number over another', at(50, 700, '100') + at(50, 700, '150'), '100  150'],
  ['raised text', at(50, 700, '10') + small(62, 704, '3') + at(72, 700, 'kg'), '10^(3) kg'],
  ['lowered text', at(50, 700, 'H') + small(56, 698, '2') + at(59.6, 700, 'O'), 'H_(2)O'],
  ['an accent drawn apart', at(50, 700, 'Caf') + at(68, 700, '\\302') + at(68, 700, 'e'), 'Café'],
  ['Hebrew around a number', at(50, 700, 'fed 1,234.50 cba', '/H 10 Tf'), 'אבג 1,234.50 דהו'],
  ['a line through a price', `${at(50, 700, 'Now 4035')}74 703 m 86 703 l S`, 'Now [struck out: 40]35'],
  ['lines under and past text', `${at(50, 700, 'Now')}50 698 m 68 698 l S 0 703 m 600 703 l S`, 'Now'],
  [
    'turned headings',
    turned(108, 'In') + turned(158, 'Out') + at(50, 685, 'Barley') + at(150, 685, '4'),
    '        In  Out\nBarley      4',
  ],
  [
    'a watermark',
    `${at(50, 700, 'Invoice 17')}BT /F 60 Tf .7 .7 -.7 .7 40 680 Tm (COPY) Tj ET`,
    'Invoice 17\n\n[Text at another angle]\nCOPY',
  ],
])('%s', async (_what, content, text) => {
  expect(await textOf(content)).toBe(text)
})

const sideBySide = (...columns: string[][]) =>
  columns.flatMap((lines, x) => lines.map((line, y) => at(20 + 190 * x, 700 - 12 * y, line))).join('')

test('prose in columns is read one column at a time, and a table row by row', async () => {
  const prose = (word: string) => [1, 2, 3, 4, 5].map((n) => `${word} goes on and on to line ${n}`)
  const columns = ['one', 'two', 'six'].map(prose)
  const title = 'A title that runs across every one of the columns'
  expect(await textOf(at(20, 730, title) + sideBySide(...columns))).toBe(
    [title, ...columns.map((lines) => lines.join('\n'))].join('\n\n'),
  )
  expect(await textOf(sideBySide(prose('One'), prose('Two')))).toMatch(/^One .* 1 +Two .* 1\n/)
  expect(await textOf(sideBySide(prose('one'), prose('two'), Array(5).fill('4.50')))).toMatch(
    /^one .* two .* 4.50\n/,
  )
})

const OVER_17 = '/Rect[97 697 111 709]/QuadPoints[97 709 111 709 97 697 111 697]'
const BELOW = '/Rect[50 600 200 620]'

test.each([
  [`/Subtype/Text${BELOW}/T(Ann)/Contents(Do not\\rpay)`, 'Invoice 17\n[Note by Ann: Do not / pay]'],
  [`/Subtype/FreeText${BELOW}/DA(/Helv 10 Tf)/Contents(Paid)`, 'Invoice 17\n[Typed on the page: Paid]'],
  [`/Subtype/Stamp${BELOW}/AP<</N 10 0 R>>`, 'Invoice 17\n[Stamp: VOID]'],
  [`/Subtype/StrikeOut${OVER_17}`, 'Invoice [struck out: 17]'],
  [`/Subtype/Highlight${OVER_17}/Contents(18?)`, 'Invoice [highlighted: 17]\n[Note on "17": 18?]'],
  [
    `/Subtype/Link${OVER_17}/A<</S/URI/URI(https://a.example/b)>>`,
    'Invoice 17\n[Link on "17": https://a.example/b]',
  ],
  [`/Subtype/Link${OVER_17}/Dest[3 0 R/Fit]`, 'Invoice 17'],
  [
    `/Subtype/FileAttachment${BELOW}/FS<</F(a.txt)/EF<</F 11 0 R>>>>`,
    'Invoice 17\n[Attached file "a.txt", 3 bytes]\nRye\n[End of "a.txt"]',
  ],
])('the annotation %s', async (annotation, text) => {
  const objects = [stream(at(5, 5, 'VOID'), `/Subtype/Form/BBox[0 0 150 20]${FONTS}`), stream('Rye')]
  expect(await textOf(at(50, 700, 'Invoice 17'), { annotations: [annotation], objects })).toBe(text)
})

test("a form's answers stand where they were given", async () => {
  const field = (y: number, entries: string) => `/Subtype/Widget/Rect[100 ${y - 3} 200 ${y + 9}]${entries}`
  const tick = '/FT/Btn/AP<</N<</Yes 10 0 R/Off 10 0 R>>>>'
  const labels = ['Name', 'Urgent', 'Paid', 'Size', 'Phone'].map((label, n) => at(50, 700 - 14 * n, label))
  const annotations = [
    field(700, '/FT/Tx/T(f1)/V(Zoe Byrne)'),
    field(686, `${tick}/T(b1)/V/Yes/AS/Yes`),
    field(672, `${tick}/T(b2)/V/Off/AS/Off`),
    field(658, '/FT/Ch/T(c1)/Opt[[(L)(Large)]]/V(L)'),
    field(644, '/FT/Tx/T(f2)'),
  ]
  expect(await textOf(labels.join(''), { annotations, objects: [stream('', '/BBox[0 0 9 9]')] })).toBe(
    'Name    [f1: Zoe Byrne]\nUrgent  [x] (b1)\nPaid    [ ] (b2)\nSize    [c1: Large]\nPhone',
  )
})

test('attached files are named, and a small text is shown', async () => {
  const spec = (name: string, id: number) => `(${name})<</F(${name})/EF<</F ${id} 0 R>>>>`
  const root = `/Names<</EmbeddedFiles<</Names[${spec('a.xml', 10)}${spec('b.bin', 11)}]>>>>`
  const { text } = await read(
    drawn(at(50, 700, 'Bill'), { root, objects: [stream('<a>1</a>'), stream('\0\x01\0')] }),
  )
  expect(text).toContain('2 attached files')
  expect(text).toContain(
    '[Attached file "a.xml", 8 bytes]\n<a>1</a>\n[End of "a.xml"]\n[Attached file "b.bin", 3 bytes, not shown]',
  )
})

test('what stands before the header is skipped', async () => {
  const file = Buffer.concat([Buffer.from('Warning: no such key\n'.repeat(99)), drawn(at(50, 700, 'Bill'))])
  expect((await read(file)).text).toMatch(/\[Page 1\]\nBill$/)
})

test.each(['/Missing Do', 'BT /Missing 10 Tf 50 600 Td (a) Tj ET'])(
  'a page with %s says that it may lack text',
  async (broken) => {
    const content = `${at(50, 700, 'Bill')}${broken}`
    expect((await read(drawn(content))).text).toMatch(/Page 1, of which some text may be lost\]\nBill/)
  },
)
