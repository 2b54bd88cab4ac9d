import { Transformer } from '@napi-rs/image'
import UTIF from 'utif2'
import { z } from 'zod'
import { refuseTooManyPixels, upright, type Raster } from './fit.ts'
import { MAX_TIFF_PAGES } from './limits.ts'
import { cutShort, pastLastPage, Unreadable } from './messages.ts'

const ENTRY_BYTES = 12
const WHITE_IS_ZERO = 0
const BLACK_IS_ZERO = 1
const PALETTE = 3
const JPEG = 7
/** CCITT in its three forms, and JPEG in its two. */
const SCANNER_COMPRESSIONS = new Set([2, 3, 4, 6, 7])
/** None, LZW, Deflate under both its numbers, and PackBits. */
const GENERAL_COMPRESSIONS = new Set([1, 5, 8, 32946, 32773])

const numbers = z.array(z.number()).catch([])
const first = (otherwise: number) => numbers.transform(([value]) => value ?? otherwise)
const resolution = z
  .tuple([
    z.union([z.number(), z.tuple([z.number(), z.number()]).transform(([over, under]) => over / under)]),
  ])
  .transform(([value]) => value)
  .catch(0)

const tagsSchema = z
  .object({
    t256: first(0),
    t257: first(0),
    t258: first(1),
    t259: first(1),
    t262: first(0),
    t273: numbers,
    t274: first(1),
    t279: numbers,
    t282: resolution,
    t283: resolution,
    t324: numbers,
    t325: numbers,
  })
  .transform((tags) => ({
    width: tags.t256,
    height: tags.t257,
    bits: tags.t258,
    compression: tags.t259,
    colours: tags.t262,
    orientation: tags.t274,
    starts: [...tags.t273, ...tags.t324],
    lengths: [...tags.t279, ...tags.t325],
    pixelHeight: tags.t282 > 0 && tags.t283 > 0 ? tags.t282 / tags.t283 : 1,
  }))

export function tiffPage(file: Buffer, page: number): { raster: Raster; pages: number } {
  const { single, pages } = isolate(file, page)
  const [directory] = UTIF.decode(single)
  const { width, height, bits, compression, colours, orientation, starts, lengths, pixelHeight } =
    tagsSchema.parse(directory ?? {})
  if (!directory || width * height === 0 || starts.length === 0) throw new Error('a page has no picture')
  refuseTooManyPixels(width, height)
  if (starts.some((start, index) => start + (lengths[index] ?? 0) > file.length)) throw cutShort()
  const isScannerMade = SCANNER_COMPRESSIONS.has(compression)
  if (!isScannerMade && !GENERAL_COMPRESSIONS.has(compression)) {
    throw new Unreadable(`it is a TIFF with a kind of compression (${compression}) that is not supported`)
  }
  let image = new Transformer(single)
  // The first library lacks these forms. The second garbles grey JPEG, and shows 16 greys only as a palette.
  const isGrey = colours === WHITE_IS_ZERO || colours === BLACK_IS_ZERO
  if ((isScannerMade || bits < 8 || colours === PALETTE) && !(isGrey && compression === JPEG)) {
    UTIF.decodeImage(single, directory)
    if (isGrey && bits === 4) Object.assign(directory, { t262: [PALETTE], t320: sixteenGreys(colours) })
    image = Transformer.fromRgbaPixels(UTIF.toRGBA8(directory), width, height)
  }
  // A fax has pixels twice as tall as they are wide.
  const raster = { image, width, height: Math.max(1, Math.round(height * pixelHeight)) }
  return { raster: upright(raster, orientation), pages }
}

function sixteenGreys(colours: number): number[] {
  const greys = Array.from(
    { length: 16 },
    (_, level) => (colours === BLACK_IS_ZERO ? level : 15 - level) * 0x1111,
  )
  return [...greys, ...greys, ...greys]
}

/** A copy in which `page` is the only one: one decoder reads just the first, and the other follows loops. */
function isolate(file: Buffer, page: number): { single: Buffer; pages: number } {
  const copy = new Uint8Array(file)
  const view = new DataView(copy.buffer)
  const isLittleEndian = file[0] === 0x49
  const linkAfter = (start: number) => start + 2 + view.getUint16(start, isLittleEndian) * ENTRY_BYTES
  const starts = new Set<number>()
  let at = view.getUint32(4, isLittleEndian)
  while (at !== 0 && !starts.has(at)) {
    if (at + 2 > file.length || linkAfter(at) + 4 > file.length) throw cutShort()
    if (starts.add(at).size > MAX_TIFF_PAGES) throw new Unreadable(`it has over ${MAX_TIFF_PAGES} pages`)
    at = view.getUint32(linkAfter(at), isLittleEndian)
  }
  const start = [...starts][page - 1]
  if (start === undefined) throw pastLastPage(starts.size)
  // A decoder reads as many values as a tag claims to have, even past the end of the file.
  for (let entry = start + 2; entry < linkAfter(start); entry += ENTRY_BYTES)
    if (view.getUint32(entry + 4, isLittleEndian) > file.length) throw cutShort()
  view.setUint32(4, start, isLittleEndian)
  view.setUint32(linkAfter(start), 0)
  return { single: Buffer.from(copy.buffer), pages: starts.size }
}
