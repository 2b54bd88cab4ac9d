import { expect, test } from 'vitest'
import { decoderWith } from '../../src/main/documents/decoder.ts'
import { failure, toolsOn } from '../tools/toolbox.ts'
import { corner, docx, fixture, look, pdf, xlsx, zipOf } from './samples.ts'

const paragraph = (text: string) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`
const textOf = async (file: Uint8Array, range = {}) => (await toolsOn({ file }).read('file', range)).text

test('a sheet reads as a person sees it', async () => {
  const file = await xlsx(
    '<row r="1"><c t="s"><v>0</v></c><c r="C1" s="1"><v>46085</v></c><c s="2"><v>0.125</v></c><c s="3"><v>1234.5</v></c></row>' +
      '<row r="900"><c><f>0.1+0.2</f><v>0.30000000000000004</v></c><c t="b"><v>1</v></c><c t="e"><v>#N/A</v></c><c><f>A1</f></c><c><v>5391234567890</v></c></row>',
  )
  expect((await textOf(file)).split('\n')).toEqual([
    '[Sheet 1 of 1: Stock] [2 rows, the last is row 900]',
    '[Row]\tA\tB\tC\tD\tE',
    '[1]\t"Seán & co\\nQuay"\t\t[C] 2026-03-04\t12.5%\t€1234.5',
    '[900]\t0.3 [=0.1+0.2]\tTRUE\t#N/A\t[not calculated: =A1]\t5391234567890',
    '',
  ])
})

test('dates that count from 1904 are the same days', async () => {
  const file = await xlsx('<row><c s="1"><v>44623</v></c></row>', '<workbookPr date1904="1"/>')
  expect(await textOf(file)).toContain('2026-03-04')
})

test('a .docx gives paragraphs and tables, with tracked changes marked', async () => {
  const file = await docx(
    '<w:p><w:r><w:t>Price</w:t><w:tab/></w:r><w:del><w:r><w:delText>4</w:delText></w:r></w:del><w:ins><w:r><w:t>5</w:t></w:r></w:ins></w:p>' +
      `<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>${paragraph('Zoë')}</w:tc><w:tc>${paragraph('7')}</w:tc></w:tr></w:tbl>`,
  )
  expect(await textOf(file)).toBe('Price\t[deleted: 4][inserted: 5]\nZoë\t\t7\n')
})

test('following the notes of a PDF gives every line once', async () => {
  const lines = Array.from({ length: 800 }, (_, n) => `Line ${n} ${'x'.repeat(40)}`)
  const file = pdf([['First'], lines, ['Last']])
  let all = ''
  for (let next = ['', '1', '1']; next;) {
    const text = await textOf(file, { offset: Number(next[1]), column: Number(next[2] ?? 1) })
    all += text.replace(/^\[.*\]$|\n/gm, '')
    next = /offset=(\d+)(?:, column=(\d+))?/.exec(text)
  }
  expect(all).toBe(['First', ...lines, 'Last'].join(''))
})

test('the scanned pages of a PDF come as pictures, four a call', async () => {
  const { read } = toolsOn({ 'a.pdf': fixture('five-scans.pdf') })
  const { text, pictures } = await read('a.pdf')
  expect(text).toMatch(/a\.pdf: PDF, 5 pages[^]*Page 4: see picture 4[^]*offset=5/)
  expect(await Promise.all(pictures.map(look))).toEqual(Array(4).fill('1568x784 #...'))
  expect((await read('a.pdf', { offset: 5 })).pictures).toHaveLength(1)
})

async function altered(change: (bytes: Buffer) => unknown) {
  const bytes = await docx(paragraph('41.5 kg'))
  change(bytes)
  return bytes
}
const claiming = (size: number) =>
  altered((bytes) => bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\x01\x02') + 24))

test.each([
  ['a locked PDF', () => fixture('locked.pdf'), /needs a password/],
  [
    'a PDF whose scan is broken',
    () =>
      Buffer.from(
        fixture('five-scans.pdf').toString('latin1').replaceAll('/CCITTFaxDecode', '/DCTDecode     '),
        'latin1',
      ),
    /picture in it cannot be decoded/,
  ],
  ['half a PDF', () => pdf([['a']]).subarray(0, 300), /damaged/],
  ['half a sheet', async () => (await xlsx('')).subarray(0, 700), /damaged/],
  ['a changed digit', () => altered((bytes) => bytes.write('9', bytes.indexOf('41.5'))), /damaged/],
  ['a part larger than it says', () => claiming(10), /damaged/],
  ['a plain archive', () => zipOf({ 'a.txt': 'a' }), /zip archive/],
  ['an .xls', () => Buffer.from('d0cf11e0a1b11ae10000', 'hex'), /\.xls.*saved as \.xlsx/],
  ['AVIF', () => Buffer.from('\0\0\0\x18ftypavif'), /AVIF.*saved as JPEG/],
  ['the start of a HEIC', () => Buffer.from('\0\0\0\x18ftypheic'), /end of the file is missing/],
])('%s is refused by name and cause', async (_what, make, cause) => {
  await expect(textOf(await make())).rejects.toMatchObject(
    failure(new RegExp(`^Cannot read file: .*${cause.source}`)),
  )
})

test('documents are not changed as text', async () => {
  const files = { 'a.pdf': pdf([['kg']]), 'a.xlsx': await xlsx(''), 'a.png': corner().pngSync() }
  const { call, bytes } = toolsOn(files)
  for (const [path, before] of Object.entries(files)) {
    await expect(call('write_file', { path, content: 'a' })).rejects.toMatchObject(failure(/would destroy/))
    await expect(call('edit_file', { path, old: 'kg', new: 'g' })).rejects.toMatchObject(
      failure(/would destroy/),
    )
    expect(bytes(path)).toEqual(before)
  }
})

const scans = async () => ({
  bytes: fixture('five-scans.pdf'),
  name: 'a.pdf',
  range: { offset: 1, column: 1, resultBytes: 30_000 },
})

test.each([
  [{ timeMs: 1, memoryBytes: 2e9 }, /a\.pdf: it takes more than/],
  [{ timeMs: 60_000, memoryBytes: 1e6 }, /a\.pdf: .*more than 1 MB of memory/],
])('decoding ends at the cap: %j', async (caps, message) => {
  await expect(decoderWith(caps).run('read', scans)).rejects.toMatchObject(failure(message))
})

test('a stop ends its own file, and the one that waits is still read', async () => {
  const decoder = decoderWith({ timeMs: 60_000, memoryBytes: 2e9 })
  const stop = new AbortController()
  const stopped = decoder.run('read', scans, stop.signal)
  const waiting = decoder.run('read', scans)
  setImmediate(() => stop.abort(new Error('stopped')))
  await expect(stopped).rejects.toThrow('stopped')
  expect((await waiting).pictures).toHaveLength(4)
})
