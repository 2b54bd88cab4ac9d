import { expect, test } from 'vitest'
import { links, seen } from './office.ts'
import { zipOf } from './samples.ts'

/** A part's name is its id, and begins with its type. */
async function read(body: string, parts: Record<string, string> = {}) {
  const linked = Object.keys(parts).map((name) => [name, /^[a-z]+/i.exec(name)![0], name])
  return seen(
    await zipOf({
      '_rels/.rels': links(['a', 'officeDocument', 'word/document.xml']),
      'word/_rels/document.xml.rels': links(...linked, [
        'web',
        'hyperlink',
        'https://mill.example/Prices?a=1&amp;b=2',
      ]),
      'word/document.xml': `<w:document><w:body>${body}</w:body></w:document>`,
      ...Object.fromEntries(
        Object.entries(parts).map(([name, xml]) => [`word/${name}`, `<body>${xml}</body>`]),
      ),
    }),
  )
}

const set = (name: string, value: string | number) => `<w:${name} w:val="${value}"/>`
const r = (text: string, look = '') => `<w:r><w:rPr>${look}</w:rPr><w:t>${text}</w:t></w:r>`
const p = (runs: string, settings = '') => `<w:p><w:pPr>${settings}</w:pPr>${runs}</w:p>`
const mark = (type: string, inner = '') =>
  `<w:r><w:fldChar w:fldCharType="${type}">${inner}</w:fldChar></w:r>`
const code = (text: string) => `<w:r><w:instrText>${text}</w:instrText></w:r>`
const field = (text: string, result = '', form = '') =>
  mark('begin', `<w:ffData>${form}</w:ffData>`) + code(text) + mark('separate') + result + mark('end')
const tick = (settings: string) => field('FORMCHECKBOX', '', `<w:checkBox>${settings}</w:checkBox>`)
const pick = (settings: string, result = '') =>
  field(
    'FORMDROPDOWN',
    result,
    `<w:ddList>${settings}${set('listEntry', 'Oats')}${set('listEntry', 'Rye')}</w:ddList>`,
  )
const control = (settings: string, content: string) =>
  `<w:sdt><w:sdtPr>${settings}</w:sdtPr><w:sdtContent>${content}</w:sdtContent></w:sdt>`
const sym = (font: string, char: string) => `<w:r><w:sym w:font="${font}" w:char="${char}"/></w:r>`
const cell = (content: string, settings = '') => `<w:tc><w:tcPr>${settings}</w:tcPr>${content}</w:tc>`
const row = (cells: string, settings = '') => `<w:tr><w:trPr>${settings}</w:trPr>${cells}</w:tr>`
const textBox = `<w:txbxContent>${p(r('Paid'))}</w:txbxContent>`

test.each([
  [
    'ticked and empty boxes',
    tick('<w:checked/>') + tick(set('default', 1)) + tick(set('default', 1) + set('checked', 0)),
    '[x][x][ ]',
  ],
  ['drop-down lists', pick(set('result', 1), r('Rye')) + pick(''), '[choice: Rye][choice: Oats]'],
  ['a blank to fill in', field('FORMTEXT', r('\u2002\u2002'), '<w:textInput/>'), '[empty field]'],
  [
    'a filled blank',
    field('FORMTEXT', r('Ann'), `<w:textInput>${set('default', 'Name')}</w:textInput>`),
    'Ann',
  ],
  [
    'a blank left as it came',
    field('FORMTEXT', r('Name'), `<w:textInput>${set('default', 'Name')}</w:textInput>`),
    '[default: Name]',
  ],
  [
    'a newer box with its own character',
    control('<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>', r('R')),
    '[x]',
  ],
  ['a placeholder', control('<w:showingPlcHdr/><w:dropDownList/>', r('Choose')), '[placeholder: Choose]'],
  ['a newer choice', control('<w:comboBox/>', r('Rye')), '[choice: Rye]'],
  ['empty controls', control('<w:date/>', '') + control(set('tag', 'goog_rdk_0'), ''), '[empty field]'],
  [
    'struck-out text',
    r('4', '<w:strike/>') + r('0 ', '<w:dstrike/>') + r('35', set('strike', 'false')),
    '[struck out: 40] 35',
  ],
  ['hidden text', r('1') + r('9', '<w:vanish/>') + r('2'), '1[hidden: 9]2'],
  [
    'raised and lowered text',
    r('10') +
      r('3', set('vertAlign', 'superscript')) +
      r('2', set('position', -6)) +
      r('5', set('position', 1)),
    '10^(3)_(2)5',
  ],
  ['an old look', r('7', '<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>'), '7'],
  [
    'moved text',
    `<w:moveFrom>${r('4')}</w:moveFrom>${r('1')}<w:moveTo>${r('4')}</w:moveTo>`,
    '[deleted: 4]1[inserted: 4]',
  ],
  [
    'symbols',
    sym('Symbol', 'F06D') + sym('Wingdings', 'FC') + sym('Arial', '2264') + sym('Odd', 'F041'),
    'μ✓≤[a symbol in the font Odd]',
  ],
  ['text in Symbol', r('5 m\uf057', '<w:rFonts w:ascii="Symbol"/>'), '5 μΩ'],
  ['a symbol as a field', field('SYMBOL 177 \\f "Symbol"'), '±'],
  [
    'a link',
    `<w:hyperlink r:id="web" w:anchor="rye">${r('Pri')}${r('ces')}</w:hyperlink>`,
    '[Prices](https://mill.example/Prices?a=1&b=2#rye)',
  ],
  [
    'a link as a field',
    field('HYPERLINK \\o "Tip" "https://a.example"', r('A')) + r('B'),
    '[A](https://a.example)B',
  ],
  [
    'a link as a simple field',
    `<w:fldSimple w:instr="HYPERLINK https://a.example">${r('A')}</w:fldSimple>`,
    '[A](https://a.example)',
  ],
  ['a link inside the document', field('HYPERLINK \\l "top"', r('Top')), 'Top'],
  [
    'a field in the code of another',
    mark('begin') + code('IF ') + field('REF a', r('1')) + mark('separate') + r('Due') + mark('end'),
    'Due',
  ],
  ['a picture', '<w:r><w:drawing><wp:docPr descr="A mill"/><a:blip/></w:drawing></w:r>', '[picture: A mill]'],
  ['a watermark', '<w:pict><v:shape><v:textpath string="DRAFT"/></v:shape></w:pict>', '\n[text box: DRAFT]'],
  [
    'a text box',
    `${r('1')}<mc:AlternateContent><mc:Choice><w:drawing>${textBox}</w:drawing></mc:Choice><mc:Fallback><w:pict>${textBox}</w:pict></mc:Fallback></mc:AlternateContent>${r('2')}`,
    '12\n[text box: Paid]',
  ],
])('%s', async (_what, runs, text) => {
  expect(await read(p(runs))).toBe(text)
})

const m = (name: string, ...inner: string[]) => `<m:${name}>${inner.join('')}</m:${name}>`
const n = (name: string, text: string) => m(name, m('r', m('t', text)))

test.each([
  [m('f', n('num', 'a+1'), n('den', '2b')), '(a+1)/(2b)'],
  [m('r', m('t', '2')) + m('f', n('num', '1'), n('den', '2')), '2 (1/2)'],
  [m('sSubSup', n('e', 'x'), n('sub', 'i'), n('sup', '2')), 'x_(i)^(2)'],
  [m('rad', m('deg'), n('e', 'x')) + m('rad', n('deg', '3'), n('e', '8')), '√(x)root(3, 8)'],
  [
    m('nary', m('naryPr', '<m:chr m:val="∑"/>'), n('sub', 'i=1'), n('sup', 'n'), n('e', 'i+1')),
    '∑_(i=1)^(n) (i+1)',
  ],
  [
    m('d', m('e', m('m', m('mr', n('e', '1'), n('e', '2')), m('mr', n('e', '3'), n('e', '4'))))),
    '([1, 2; 3, 4])',
  ],
])('equation %#', async (math, text) => {
  expect(await read(p(m('oMath', math)))).toBe(`[equation: ${text}]`)
})

const style = (id: string, inner: string) => `<w:style w:styleId="${id}">${inner}</w:style>`

test('a look comes through styles, even ones based on each other', async () => {
  const styles =
    style('Void', `${set('basedOn', 'Old')}<w:rPr><w:strike/></w:rPr>`) +
    style('Old', set('basedOn', 'Void')) +
    style('Secret', '<w:rPr><w:vanish/></w:rPr>')
  const body =
    p(r('a') + r('b', set('strike', 0)) + r('c', set('rStyle', 'Void')), set('pStyle', 'Old')) +
    p(r('d', set('rStyle', 'Secret')))
  expect(await read(body, { styles })).toBe('[struck out: a]bc\n[hidden: d]')
})

const level = (at: number, format: string, text: string, more = '') =>
  `<w:lvl w:ilvl="${at}">${set('start', 1)}${set('numFmt', format)}${set('lvlText', text)}${more}</w:lvl>`
const inList = (id: number, at = 0) => `<w:numPr>${set('ilvl', at)}${set('numId', id)}</w:numPr>`

test('lists are numbered as Word shows them', async () => {
  const numbering =
    `<w:abstractNum w:abstractNumId="0">${level(0, 'upperRoman', '%1.')}${level(1, 'lowerLetter', '%1(%2)')}${level(2, 'bullet', '\uf0b7', '<w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr>')}</w:abstractNum>` +
    `<w:num w:numId="1">${set('abstractNumId', 0)}</w:num>` +
    `<w:num w:numId="2">${set('abstractNumId', 0)}<w:lvlOverride w:ilvl="0">${set('startOverride', 9)}</w:lvlOverride></w:num>`
  const clause = set('pStyle', 'Clause')
  const items = [
    inList(1),
    inList(1, 1),
    inList(1, 1),
    inList(1, 2),
    `${inList(1)}<w:rPr><w:del/></w:rPr>`,
    clause,
    inList(1, 1),
    clause + inList(0),
    inList(2),
    inList(2),
  ]
  const text = await read(items.map((settings) => p(r('x'), settings)).join(''), {
    numbering,
    styles: style('Clause', `<w:pPr>${inList(1)}</w:pPr>`),
  })
  expect(text.split('\n')).toEqual([
    'I. x',
    '  I(a) x',
    '  I(b) x',
    '    • x',
    'x',
    'II. x',
    '  II(a) x',
    'x',
    'IX. x',
    'X. x',
  ])
})

test('notes and comments follow the paragraph that refers to them', async () => {
  const body = p(
    `${r('12')}<w:r><w:rPr>${set('vertAlign', 'superscript')}</w:rPr><w:footnoteReference w:id="7"/></w:r><w:endnoteReference w:id="7"/>` +
      `<w:commentRangeStart w:id="0"/>${r(' kg')}<w:commentRangeEnd w:id="0"/>${r('.')}<w:commentReference w:id="0"/>`,
  )
  const text = await read(body + p(r('Next')), {
    footnotes: `<w:footnote w:id="7">${p(r('Dry'))}</w:footnote>`,
    endnotes: `<w:endnote w:id="7">${p(r('Net'))}</w:endnote>`,
    comments: `<w:comment w:id="0" w:author="Bo">${p(r('Pounds?'))}</w:comment>`,
  })
  expect(text.split('\n')).toEqual([
    '12[footnote 1][endnote i] kg.[comment 1]',
    '[footnote 1: Dry]',
    '[endnote i: Net]',
    '[comment 1 by Bo on "kg": Pounds?]',
    'Next',
  ])
})

test('headers come once each, and only if they are switched on', async () => {
  const parts = { header1: p(r('Mill')), header2: p(r('Mill')), footer1: p(r('Cover')) }
  const first = '<w:footerReference w:type="first" r:id="footer1"/>'
  expect(await read(`<w:sectPr>${first}</w:sectPr>`, parts)).toBe('[The header]\nMill')
  expect(await read(`<w:sectPr>${first}<w:titlePg/></w:sectPr>`, parts)).toContain(
    '[The footer of the first page]\nCover',
  )
})

test('cells stay in their columns', async () => {
  const [a, b] = [p(r('a')), p(r('b'))]
  const rows = [
    row(cell(a, set('gridSpan', 2)) + cell(b, set('vMerge', 'restart'))),
    row(cell(p('')) + cell(p(''), '<w:vMerge/>'), set('gridBefore', 1)),
    row(
      control('<w:showingPlcHdr/>', cell(a)) +
        cell(`<w:tbl>${row(cell(a + b) + cell(p('')) + cell(b))}</w:tbl>`),
    ),
    row(cell(a), '<w:del/>'),
  ]
  expect((await read(`<w:tbl>${rows.join('')}</w:tbl>`)).split('\n')).toEqual([
    'a\t\tb',
    '\t\t[merged with above]',
    '[placeholder: a]\t| a / b |  | b |',
    '[deleted: a]',
  ])
})

test('a web page stored in the document is read, and another kind is owned up to', async () => {
  const text = await read('<w:altChunk r:id="aFChunk.html"/><w:altChunk r:id="aFChunk.rtf"/>', {
    'aFChunk.html': '<p>Rye &amp; oats</p>',
    'aFChunk.rtf': '',
  })
  expect(text).toMatch(/^Rye & oats\n\[An inserted file is not read/)
})
