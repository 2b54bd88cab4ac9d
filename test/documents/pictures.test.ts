import { createHash } from 'node:crypto'
import { Transformer } from '@napi-rs/image'
import { expect, test } from 'vitest'
import { preparePicture } from '../../src/main/documents/picture.ts'
import { outputOf, resultSchema } from '../../src/main/mcp/results.ts'
import { failure, toolsOn } from '../tools/toolbox.ts'
import { corner, fixture, look } from './samples.ts'

const PICTURES = {
  JPEG: corner().jpegSync(),
  PNG: corner().pngSync(),
  WebP: corner().webpSync(),
  BMP: corner().bmpSync(),
  GIF: fixture('corner.gif'),
  TIFF: fixture('grey-jpeg.tif'),
  HEIC: fixture('on-its-side.heic'),
}

test.each(Object.entries(PICTURES))(
  '%s is read whatever its name, and refused when cut short',
  async (kind, bytes) => {
    const { read } = toolsOn({ 'a.txt': bytes, cut: bytes.subarray(0, bytes.length * 0.8) })
    await expect(read('cut')).rejects.toMatchObject(failure(/^Cannot read cut: it is damaged/))
    const { text, pictures } = await read('a.txt')
    expect(text).toContain(`a.txt: ${kind}, 64 × 32 pixels`)
    expect(await look(pictures[0])).toBe('64x32 #...')
  },
)

test.each(['#...', '.#..', '...#', '..#.', '#...', '.#..', '...#', '..#.'].map((shape, n) => [n + 1, shape]))(
  'EXIF orientation %i is turned upright before resizing',
  async (orientation, shape) => {
    const jpeg = corner(3136, 200).jpegSync()
    const exif = Buffer.from(
      `ffe100224578696600004d4d002a000000080001011200030000000100${'0' + orientation}000000000000`,
      'hex',
    )
    const picture = await preparePicture(Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)]))
    expect(await look(picture)).toBe(`${orientation < 5 ? '1568x100' : '100x1568'} ${shape}`)
  },
)

test('transparency becomes white, and a 4-bit scan keeps its greys', async () => {
  for (const bytes of [corner(64, 32, 0).pngSync(), fixture('sixteen-greys.tif')])
    expect(await look(await preparePicture(bytes))).toBe('64x32 #...')
})

test('noise is brought under the size limit', async () => {
  const noise = createHash('shake128', { outputLength: 1600 * 1600 * 4 }).digest()
  const picture = await preparePicture(Transformer.fromRgbaPixels(noise, 1600, 1600).bmpSync())
  expect(picture?.mediaType).toBe('image/jpeg')
  expect(picture?.data.length).toBeLessThanOrEqual(400_000)
})

test('offset is the page of a TIFF', async () => {
  const { read } = toolsOn({ 'a.tif': fixture('three-pages.tif') })
  for (const [index, shape] of ['#...', '.#..', '..#.'].entries())
    expect(await look((await read('a.tif', { offset: index + 1 })).pictures[0])).toBe(`64x32 ${shape}`)
  expect((await read('a.tif')).text).toContain('page 1 of 3. Continue with offset=2.')
  await expect(read('a.tif', { offset: 4 })).rejects.toMatchObject(failure(/only 3 pages/))
})

test('an MCP image becomes a picture, unless it is damaged', async () => {
  const content = [Buffer.from('text'), PICTURES.JPEG.subarray(0, 30), PICTURES.WebP].map((bytes) => ({
    type: 'image',
    data: bytes.toString('base64'),
  }))
  const { text, pictures } = await outputOf(resultSchema.parse({ content }), new AbortController().signal)
  expect(text).toMatch(/not shown]\n.*not shown]\n.*attached]$/)
  expect(await Promise.all(pictures!.map(look))).toEqual(['64x32 #...'])
})
