import { expect, test } from 'vitest'
import { failure, toolsOn } from '../tools/toolbox.ts'
import { drawn } from './pdf-samples.ts'
import { corner, docx, fixture, look } from './samples.ts'

const ON_ITS_SIDE = Buffer.from(
  'ffe100224578696600004d4d002a00000008000101120003000000010006000000000000',
  'hex',
)

test('a region of a shrunken photo comes upright and at full size', async () => {
  const jpeg = corner(3200, 400).jpegSync()
  const { read } = toolsOn({ 'a.jpg': Buffer.concat([jpeg.subarray(0, 2), ON_ITS_SIDE, jpeg.subarray(2)]) })
  expect((await read('a.jpg')).text).toMatch(/400 × 3200 pixels.*give a region to look closer/)
  const { text, pictures } = await read('a.jpg', { region: [25, 40, 75, 60] })
  expect(await look(pictures[0])).toBe('200x640 .#..')
  expect(text).not.toContain('closer')
  expect((await read('a.jpg', { region: [0, 0, 100, 90] })).text).toContain('give a smaller region')
})

test('a region is of the page at the offset', async () => {
  const { read } = toolsOn({ 'a.tif': fixture('three-pages.tif') })
  const { pictures } = await read('a.tif', { offset: 2, region: [25, 25, 75, 75] })
  expect(await look(pictures[0])).toBe('32x16 .#..')
})

test('a region of a PDF is drawn larger, as the page is turned', async () => {
  const { read } = toolsOn({ 'a.pdf': drawn('0 400 300 400 re f', { page: '/Rotate 90' }) })
  expect((await read('a.pdf')).text).toContain('To look closer')
  const { pictures } = await read('a.pdf', { region: [25, 25, 75, 75] })
  expect(await look(pictures[0])).toBe('1568x1176 .#..')
})

test.each([
  [[100, 200, 900, 400], /not pixels/],
  [[0.1, 0.2, 0.5, 0.6], /not fractions/],
  [[50, 50, 20, 20], /right over left/],
  [[10, 10], /four numbers/],
])('the region %j is refused', async (region, message) => {
  const { read } = toolsOn({ 'a.png': corner().pngSync() })
  await expect(read('a.png', { region })).rejects.toMatchObject(failure(message))
})

test('text has no regions, but an empty or whole one is taken as none', async () => {
  const { read } = toolsOn({ 'a.txt': 'net 41', 'a.docx': await docx('') })
  for (const name of ['a.txt', 'a.docx'])
    await expect(read(name, { region: [0, 0, 50, 50] })).rejects.toMatchObject(failure(/Leave out region/))
  for (const region of [[], [0, 0, 0, 0], [0, 0, 100, 100]])
    expect((await read('a.txt', { region })).text).toBe('net 41')
})
