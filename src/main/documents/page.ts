// One whole page of a picture or a PDF, for OCR and for a person, who both need more of it than a model gets.
import { Transformer } from '@napi-rs/image'
import { isPicture, kindOf } from '../workspace/file-kind.ts'
import { onWhite, upright, type Raster } from './fit.ts'
import { noSuchPage, Unreadable, type DrawnPage, type DrawRequest } from './messages.ts'
import { picturePage } from './raster.ts'

/** A4 at about 230 dots an inch. */
const PDF_PIXELS = 5_000_000
const READ_PIXELS = 13_000_000
const SHOWN_PIXELS = 5_000_000
/** The most that a JPEG can have. */
const MAX_SIDE = 65_000
/** EXIF's orientation for each number of quarter turns clockwise. */
const ORIENTATIONS = [1, 6, 3, 8]

async function rasterOf(bytes: Uint8Array, page: number): Promise<{ raster: Raster; pages: number }> {
  const kind = kindOf(bytes)
  if (kind === 'PDF') {
    const { drawn, pages } = await (await import('./pdf/pdf.ts')).pdfPage(bytes, page, PDF_PIXELS)
    return { ...(await picturePage(drawn, 'JPEG', 1)), pages }
  }
  if (!kind || !isPicture(kind))
    throw new Unreadable('it is not a PDF, or a kind of picture that can be read')
  return picturePage(bytes, kind, page)
}

async function pixelsOf(bytes: Uint8Array, page: number, most: number) {
  const { raster, pages } = await rasterOf(bytes, page)
  if (page > pages) throw noSuchPage(pages)
  const scale = Math.min(
    1,
    Math.sqrt(most / (raster.width * raster.height)),
    MAX_SIDE / Math.max(raster.width, raster.height),
  )
  const { image, width, height } = await onWhite(raster, scale)
  return { rgba: await image.rawPixels(), width, height, pages }
}

export async function greyPage(bytes: Uint8Array, page: number) {
  const { rgba, width, height, pages } = await pixelsOf(bytes, page, READ_PIXELS)
  const data = new Uint8Array(width * height)
  for (let at = 0; at < data.length; at++)
    data[at] = (77 * rgba[at * 4]! + 150 * rgba[at * 4 + 1]! + 29 * rgba[at * 4 + 2]!) >> 8
  return { data, width, height, pages }
}

export async function drawnPage({ bytes, page, turn }: DrawRequest): Promise<DrawnPage> {
  const { rgba, pages, ...size } = await pixelsOf(bytes, page, SHOWN_PIXELS)
  const scanned = { image: Transformer.fromRgbaPixels(rgba, size.width, size.height), ...size }
  const { image, width, height } = upright(scanned, ORIENTATIONS[turn % 4])
  return { data: await image.jpeg(85), mediaType: 'image/jpeg', width, height, pageCount: pages }
}
