import { expect, test } from 'vitest'
import { links, seen } from './office.ts'
import { zipOf } from './samples.ts'

const ODF = 'application/vnd.oasis.opendocument'
const odt = (body: string, styles = '', parts = {}) =>
  zipOf({
    mimetype: `${ODF}.text`,
    'content.xml': `<o:content>${styles}<o:text>${body}</o:text></o:content>`,
    ...parts,
  })
const p = (text: string) => `<t:p>${text}</t:p>`
const style = (name: string, look: string) =>
  `<s:style s:name="${name}" s:family="text"><s:text-properties ${look}/></s:style>`
const span = (name: string, text: string) => `<t:span t:style-name="${name}">${text}</t:span>`

test('an .odt keeps its words in order, with their marks, links and notes', async () => {
  const styles =
    style('out', 's:text-line-through-style="solid"') +
    style('up', 's:text-position="super 58%"') +
    style('no', 't:display="none"') +
    style('greek', `f:font-family="'Symbol'"`)
  const body =
    '<t:tracked-changes><t:changed-region t:id="a"><t:deletion><o:change-info><d:creator>Bo</d:creator></o:change-info><t:p>4</t:p></t:deletion></t:changed-region><t:changed-region t:id="b"><t:insertion/></t:changed-region></t:tracked-changes>' +
    '<o:forms><f:form><f:checkbox f:id="c" f:label="Urgent" f:current-state="checked"/></f:form></o:forms>' +
    p(`${span('out', '40')}35<t:s t:c="2"/>m${span('up', '2')}${span('no', '9')}\n  ${span('greek', 'm')}g`) +
    p(
      '<t:change t:change-id="a"/><t:change-start t:change-id="b"/>5<t:change-end t:change-id="b"/> <d:control d:control="c"/>',
    ) +
    p(
      `<t:a x:href="https://a.example">A</t:a><t:note t:note-class="footnote"><t:note-citation>1</t:note-citation><t:note-body>${p('Dry')}</t:note-body></t:note>.`,
    ) +
    p(
      `<o:annotation><d:creator>Bo</d:creator>${p('Why?')}</o:annotation><d:frame><d:image/><v:desc>A mill</v:desc></d:frame>`,
    )
  expect((await seen(await odt(body, styles))).split('\n')).toEqual([
    '[struck out: 40]35  m^(2)[hidden: 9] μg',
    '[deleted: 4][inserted: 5] [x] Urgent',
    '[A](https://a.example)[footnote 1].',
    '[footnote 1: Dry]',
    '[comment 1][picture: A mill]',
    '[comment 1 by Bo: Why?]',
  ])
})

const item = (inner: string) => `<t:list-item>${inner}</t:list-item>`
const cell = (text: string, settings = '') => `<b:table-cell ${settings}>${p(text)}</b:table-cell>`

test('an .odt has its list numbers, columns, equations and header', async () => {
  const styles =
    '<t:list-style s:name="L"><t:number t:level="1" s:num-format="1" s:num-suffix="."/><t:number t:level="2" s:num-format="a" t:display-levels="2"/></t:list-style>'
  const body =
    `<t:list t:style-name="L">${item(`${p('x')}<t:list>${item(p('y'))}</t:list>`)}</t:list>` +
    `<t:list t:style-name="L" t:continue-numbering="true">${item(p('z'))}</t:list>` +
    `<b:table><b:table-row>${cell('a', 'b:number-rows-spanned="2"')}${cell('', 'b:number-columns-repeated="2"')}${cell('b')}</b:table-row><b:table-row><b:covered-table-cell/>${cell('c')}</b:table-row></b:table>` +
    p('<d:frame><d:object x:href="./Object 1"/><d:image/></d:frame>')
  const file = await odt(body, styles, {
    'styles.xml': `<s:master-page s:name="A"><s:header>${p('Mill')}</s:header></s:master-page>`,
    'META-INF/manifest.xml': `<m:file-entry m:full-path="Object 1/" m:media-type="${ODF}.formula"/>`,
    'Object 1/content.xml':
      '<math><semantics><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac><annotation>1 over x^2</annotation></semantics></math>',
  })
  expect((await seen(file)).split('\n')).toEqual([
    '1. x',
    '  1.a y',
    '2. z',
    'a\t\t\tb',
    '[merged with above]\tc',
    '[equation: 1/(x^(2))]',
    '[The header]',
    'Mill',
  ])
})

const line = (text: string, look = '', settings = '') =>
  `<a:p><a:pPr>${settings}</a:pPr><a:r><a:rPr ${look}/><a:t>${text}</a:t></a:r></a:p>`
const shape = (role: string, lines: string, settings = '') =>
  `<p:sp><p:nvSpPr><p:cNvPr ${settings}/><p:nvPr><p:ph type="${role}"/></p:nvPr></p:nvSpPr><p:txBody>${lines}</p:txBody></p:sp>`
const point = (name: string, value: string) =>
  `<c:${name}><c:pt idx="0"><c:v>${value}</c:v></c:pt></c:${name}>`

test('a .pptx comes in the order of the show, with tables, charts, notes and what is hidden', async () => {
  const numbered = '<a:buAutoNum type="alphaLcParenR"/>'
  const table = `<a:tbl><a:tr><a:tc><a:txBody>${line('a')}</a:txBody></a:tc><a:tc hMerge="1"/><a:tc><a:txBody>${line('b')}</a:txBody></a:tc></a:tr></a:tbl>`
  const file = await zipOf({
    '_rels/.rels': links(['a', 'officeDocument', 'ppt/presentation.xml']),
    'ppt/presentation.xml':
      '<p:sldIdLst><p:sldId r:id="b" id="256"/><p:sldId id="257" r:id="a"/></p:sldIdLst>',
    'ppt/_rels/presentation.xml.rels': links(['a', 'slide', '1.xml'], ['b', 'slide', '2.xml']),
    'ppt/1.xml': `<p:sld show="0"><p:spTree><p:graphicFrame>${table}</p:graphicFrame><p:graphicFrame><c:chart r:id="c"/></p:graphicFrame></p:spTree></p:sld>`,
    'ppt/_rels/1.xml.rels': links(['c', 'chart', 'chart.xml']),
    'ppt/chart.xml': `<c:ser>${point('tx', 'Rye')}${point('cat', 'May')}${point('val', '1.5')}</c:ser>`,
    'ppt/2.xml': `<p:sld><p:spTree>${shape('body', line('40', 'strike="sngStrike"', numbered) + line('35', '', numbered))}<p:grpSp>${shape('body', line('Old'), 'hidden="1"')}</p:grpSp>${shape('title', line('Prices'))}</p:spTree></p:sld>`,
    'ppt/_rels/2.xml.rels': links(['n', 'notesSlide', 'notes.xml'], ['m', 'comments', 'comments.xml']),
    'ppt/notes.xml': `<p:notes>${shape('body', line('Smile'))}${shape('sldNum', line('1'))}</p:notes>`,
    'ppt/comments.xml': '<p:cm><p:text>Why?</p:text></p:cm>',
  })
  expect((await seen(file)).split('\n')).toEqual([
    '[Slide 1 of 2]',
    'Prices',
    'a) [struck out: 40]',
    'b) 35',
    '[hidden: Old]',
    '[notes: Smile]',
    '[comment: Why?]',
    '[Slide 2 of 2, hidden]',
    'a\t\tb',
    '[chart: | Rye | May: 1.5 |]',
  ])
})

const oldOffice = (...streams: string[]) =>
  Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.from(`${streams.join('\0')}\0`, 'utf16le')])

test.each([
  [() => oldOffice('WordDocument'), /\(\.doc\).*saved as \.docx/],
  [() => oldOffice('PowerPoint Document'), /\(\.ppt\).*saved as \.pptx/],
  [() => oldOffice('WordDocument', '__properties_version1.0'), /\(\.msg\).*saved as \.eml/],
  [() => oldOffice('EncryptedPackage'), /password.*saved without/],
  [() => odt('', '', { 'META-INF/manifest.xml': '<m:encryption-data/>' }), /password.*saved without/],
  [() => zipOf({ mimetype: `${ODF}.presentation` }), /\(\.odp\).*saved as \.pptx/],
  [() => zipOf({ 'Index/Document.iwa': '' }), /\.pages.*saved as \.docx/],
  [() => zipOf({ 'a.txt': '' }), /zip archive.*unpacked/],
  [() => odt('<t:p>'.repeat(500)), /nested over 200/],
])('refusal %# names the cause', async (make, cause) => {
  await expect(seen(await make())).rejects.toThrow(cause)
})
