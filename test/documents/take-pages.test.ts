import fs from 'node:fs'
import { expect, test } from 'vitest'
import { failure, toolsOn } from '../tools/toolbox.ts'
import { at, drawn, FONTS, stream } from './pdf-samples.ts'
import { pdf } from './samples.ts'
import { PDFDocument } from '@cantoo/pdf-lib'

const FOUR = pdf([['one'], ['two'], ['three'], ['four']])

test.each([
  ['2', 'two'],
  ['2-3', 'two three'],
  ['1, 3-4', 'one three four'],
  ['4,1,4', 'four one'],
])('pages %s are copied', async (pages, words) => {
  const { call, read } = toolsOn({ 'a.pdf': FOUR })
  await call('copy_file', { from: 'a.pdf', to: 'parts/b.pdf', pages })
  expect((await read('parts/b.pdf')).text.match(/^\w+/gm).join(' ')).toBe(words)
})

test('the preview names the pages, and nothing is overwritten', async () => {
  const { call, preview, root } = toolsOn({ 'a.pdf': FOUR, 'b.pdf': 'mine' })
  const { title, text } = await preview('copy_file', { from: 'a.pdf', to: 'c.pdf', pages: '2-3' })
  expect(title).toBe('Copy pages 2-3 of a.pdf to c.pdf')
  expect(text).toContain('pages 2-3 of 4')
  await expect(call('copy_file', { from: 'a.pdf', to: 'b.pdf', pages: '1' })).rejects.toMatchObject(
    failure(/never overwrites/),
  )
  expect(fs.readFileSync(`${root}/b.pdf`, 'utf8')).toBe('mine')
})

test('nothing of another page comes along, by a shared list, a link or a form', async () => {
  const form = (text: string) => stream(at(50, 700, text), '/Subtype/Form/BBox[0 0 600 800]/Resources 10 0 R')
  const page = (contents: number, notes: string) =>
    `<</Type/Page/Parent 11 0 R/Contents ${contents} 0 R/Annots[${notes}]>>`
  const field = (value: string, on: number) =>
    `<</Subtype/Widget/Rect[50 50 200 70]/FT/Tx/T(on${on})/V(${value})/Parent 21 0 R/P ${on} 0 R>>`
  const bytes = drawn('', {
    root: '/Pages 11 0 R/AcroForm<</Fields[21 0 R]>>',
    objects: [
      `${FONTS.slice('/Resources'.length, -2)}/XObject<</A 16 0 R/B#31 17 0 R>>>>`,
      '<</Type/Pages/Count 2/Kids[12 0 R 13 0 R]/MediaBox[0 0 600 800]/Resources 10 0 R>>',
      page(14, '18 0 R'),
      page(15, '19 0 R 20 0 R'),
      stream(`/A Do ${at(50, 600, 'private text')}`),
      stream('/B1 Do'),
      form('private drawing'),
      form('shared drawing'),
      field('private answer', 12),
      field('shared answer', 13),
      '<</Subtype/Link/Rect[0 0 9 9]/Dest[12 0 R/Fit]>>',
      '<</T(form)/Kids[18 0 R 19 0 R]>>',
    ],
  })
  const { call, read, root } = toolsOn({ 'a.pdf': bytes })
  await call('copy_file', { from: 'a.pdf', to: 'b.pdf', pages: 2 })
  expect((await read('b.pdf')).text).toMatch(/shared drawing[^]*shared answer/)
  const part = await PDFDocument.load(fs.readFileSync(`${root}/b.pdf`))
  const unpacked = Buffer.from(await part.save({ useObjectStreams: false })).toString('latin1')
  expect(unpacked).toContain('shared answer')
  expect(unpacked).not.toContain('private')
})

test.each([
  ['a.pdf', '3-5', /it has only 4 pages/],
  ['a.pdf', '3-2', /such as "2"/],
  ['a.pdf', '0', /counted from 1/],
  ['cut.pdf', '1', /it is damaged/],
  ['hollow.pdf', '1', /content of a page is missing/],
  ['locked.pdf', '1', /it is encrypted/],
  ['text.pdf', '1', /it is not a PDF/],
  ['in', '1', /is a folder/],
])('%s, pages %s, is refused', async (from, pages, message) => {
  const edited = (old: string, text: string) => FOUR.toString().replace(old, text)
  const { call, root } = toolsOn({
    'a.pdf': FOUR,
    'cut.pdf': FOUR.subarray(0, 500),
    'hollow.pdf': edited('/Contents 4 0', '/Contents 99 0'),
    'locked.pdf': edited('/Root', '/Encrypt<</Filter/Standard/V 1/R 2>>/Root'),
    'text.pdf': 'words',
    'in/a': '',
  })
  await expect(call('copy_file', { from, to: 'out/b.pdf', pages })).rejects.toMatchObject(failure(message))
  expect(fs.existsSync(`${root}/out`)).toBe(false)
})
