import fs from 'node:fs'
import path from 'node:path'
import { PDFDocument } from '@cantoo/pdf-lib'
import { createCanvas } from '@napi-rs/canvas'
import { expect, onTestFinished, test, vi } from 'vitest'
import { boxOf } from '../../src/main/ocr/line-box.ts'
import { drawPage, readScan } from '../../src/main/ocr/scans.ts'
import { sha256 } from '../../src/main/store/blobs.ts'
import { corner, fixture, look } from '../documents/samples.ts'
import { drawReceipt, weightsIn } from '../support/ocr.ts'
import { call, scene, scratch } from '../support/scene.ts'

const LINES = ['Harbour Hardware Limited', 'Date of sale 14/03/2026', 'Amount payable 1180.45']
const RECEIPT = drawReceipt(LINES).toBuffer('image/png')

const fileOf = (bytes) => ({ name: 'a.png', hash: sha256(bytes), load: vi.fn(() => Promise.resolve(bytes)) })
const textOf = ({ lines }) => lines.map(({ text }) => text.replaceAll(' ', '')).join('')
const WHOLE = LINES.join('').replaceAll(' ', '')

function setUp() {
  const home = scratch()
  const weights = weightsIn(path.join(home, 'chosen'))
  vi.stubEnv('NIGHTDESK_OCR_MODELS', weights)
  onTestFinished(() => void vi.unstubAllEnvs())
  return { home, weights, read: (bytes, options = {}) => readScan(home, fileOf(bytes), options) }
}

test.each([0, 90, 180, 270])(
  'a page turned by %i degrees is read, and boxed as if upright',
  async (degrees) => {
    const { pages } = await setUp().read(drawReceipt(LINES, degrees).toBuffer('image/png'))
    expect([pages[0].turn, textOf(pages[0])]).toEqual([((360 - degrees) / 90) % 4, WHOLE])
    const line = pages[0].lines.at(-1)
    const [left, top, width, height] = boxOf(line, line.text.indexOf('1180'), line.text.length)
    const pen = drawReceipt(LINES).getContext('2d')
    const printedAt = (text) => (40 + pen.measureText(text).width) / 480
    expect(left).toBeCloseTo(printedAt('Amount payable '), 1)
    expect(left + width).toBeCloseTo(printedAt(LINES[2]), 1)
    expect(top + height / 2).toBeCloseTo(141 / 190, 1)
  },
)

test.each(['first', 'second'])('skewed print keeps its rows at the %s look', async (which) => {
  const { pages } = await setUp().read(drawReceipt(LINES, 14).toBuffer('image/jpeg'), { look: which })
  expect([textOf(pages[0]), pages[0].lines.at(-1).row]).toEqual([WHOLE, 2])
})

test('a very long receipt loses no line where the detector changes tile', async () => {
  const amounts = Array.from({ length: 60 }, (_, n) => `${100 + n * 7}.25`)
  const { pages } = await setUp().read(
    drawReceipt(amounts.map((amount) => `Bolt ${amount}`)).toBuffer('image/png'),
  )
  expect(textOf(pages[0]).match(/\d+\.\d\d/g)).toEqual(amounts)
})

test('a small receipt on a large page is read, and a blank page has no lines', async () => {
  const { read } = setUp()
  const page = createCanvas(2480, 3508)
  expect((await read(corner(1, 1).pngSync())).pages[0].lines).toEqual([])
  page.getContext('2d').drawImage(drawReceipt(LINES), 300, 2900)
  expect(textOf((await read(page.toBuffer('image/png'))).pages[0])).toBe(WHOLE)
})

test('each page of a scanned PDF has its own turn, and pages can be chosen', async () => {
  const pdf = await PDFDocument.create()
  for (const degrees of [0, 270]) {
    const picture = await pdf.embedPng(drawReceipt(LINES, degrees).toBuffer('image/png'))
    pdf.addPage([picture.width, picture.height]).drawImage(picture)
  }
  const [bytes, { read }] = [await pdf.save(), setUp()]
  const { pages, pageCount } = await read(bytes)
  expect([pageCount, ...pages.map((page) => [page.turn, textOf(page)])]).toEqual([2, [0, WHOLE], [1, WHOLE]])
  expect((await read(bytes, { pages: [2] })).pages).toEqual([pages[1]])
})

test('a scan is read once, unless the weights change or what was kept is damaged', async () => {
  const { home, weights } = setUp()
  const file = fileOf(RECEIPT)
  const [first, second] = await Promise.all([readScan(home, file), readScan(home, file)])
  expect([second, file.load.mock.calls.length]).toEqual([first, 1])
  fs.writeFileSync(fs.globSync(`${home}/ocr/text/*/*`)[0], '{"turn":')
  expect([await readScan(home, file), file.load.mock.calls.length]).toEqual([first, 2])
  const keys = path.join(weights, 'keys.txt')
  fs.writeFileSync(keys, `\ufeff${fs.readFileSync(keys, 'utf8').replaceAll('\n', '\r\n')}\r\n`)
  expect([await readScan(home, file), file.load.mock.calls.length]).toEqual([first, 3])
})

test('a stop ends its own reading, and not that of another who wants the same scan', async () => {
  const { read } = setUp()
  const stop = new AbortController()
  const stopped = read(RECEIPT, { signal: stop.signal })
  const other = read(RECEIPT)
  setTimeout(() => stop.abort(new Error('stopped')), 50)
  await expect(stopped).rejects.toThrow('stopped')
  expect(textOf((await other).pages[0])).toBe(WHOLE)
  await expect(read(RECEIPT, { signal: stop.signal })).rejects.toThrow('stopped')
})

test.each<[string, (file: (name: string) => string) => void, RegExp]>([
  ['no weights', () => void vi.stubEnv('NIGHTDESK_OCR_MODELS', ''), /not checked.*nightdesk ocr install/],
  ['a missing file', (file) => fs.rmSync(file('rec.onnx')), /no rec\.onnx.*NIGHTDESK_OCR_MODELS/],
  ['a file cut short', (file) => fs.truncateSync(file('det.onnx'), 9000), /det\.onnx is damaged/],
  [
    'the wrong network',
    (file) => fs.copyFileSync(file('det.onnx'), file('rec.onnx')),
    /rec\.onnx is damaged/,
  ],
  ['a list that is out by one', (file) => fs.appendFileSync(file('keys.txt'), '\nx'), /lists 6624.*for 6623/],
])('with %s, the cause is given', async (_what, spoil, cause) => {
  const { weights, read } = setUp()
  spoil((name) => path.join(weights, name))
  expect(await read(RECEIPT)).toEqual({ unavailable: expect.stringMatching(cause) })
})

test('a second recogniser serves only the second look', async () => {
  const { weights, read } = setUp()
  const keys = fs.readFileSync(path.join(weights, 'keys.txt'), 'utf8')
  fs.copyFileSync(path.join(weights, 'rec.onnx'), path.join(weights, 'rec2.onnx'))
  fs.writeFileSync(path.join(weights, 'keys2.txt'), keys.replace('\nH\n', '\nh\n'))
  expect(textOf((await read(RECEIPT)).pages[0])).toMatch(/^Harbour/)
  expect(textOf((await read(RECEIPT, { look: 'second' })).pages[0])).toMatch(/^harbour/)
})

test('a damaged scan is named', async () => {
  const { unavailable } = await setUp().read(RECEIPT.subarray(0, 900))
  expect(unavailable).toMatch(/^Cannot read a\.png: it is damaged/)
})

test('a page is drawn upright with no weights', async () => {
  const turns = await Promise.all(
    [0, 1, 2, 3].map((turn) => drawPage(corner().pngSync(), 1, turn).then(look)),
  )
  expect(turns).toEqual(['64x32 #...', '32x64 .#..', '64x32 ...#', '32x64 ..#.'])
  expect((await drawPage(fixture('three-pages.tif'), 3)).pageCount).toBe(3)
  expect((await drawPage(fixture('five-scans.pdf'), 5)).pageCount).toBe(5)
  await expect(drawPage(fixture('five-scans.pdf'), 6)).rejects.toThrow('it has only 5 pages')
})

test('the text of a scan goes with the last run that keeps the scan', async () => {
  setUp()
  const s = await scene({
    files: { 'a.png': RECEIPT },
    script: [call('move_file', { from: 'a.png', to: 'b.png' })],
  })
  const { run } = await s.run()
  await readScan(s.home, fileOf(RECEIPT))
  await s.call('collect')
  expect((await s.call('storage')).ocrBytes).toBeGreaterThan(0)
  await s.call('deleteRun', { run, force: true })
  expect((await s.call('storage')).ocrBytes).toBe(0)
})
