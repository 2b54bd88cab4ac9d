import { Transformer } from '@napi-rs/image'
import { imageMeta } from 'image-meta'
import { formatBytes } from '../../shared/text/format.ts'
import { cropped } from './crop.ts'
import { fit, refuseTooManyPixels, upright, type Raster } from './fit.ts'
import type { Kind } from '../workspace/file-kind.ts'
import { MAX_PICTURE_SIDE } from './limits.ts'
import { cutShort, type Decoded, type DecodeRequest } from './messages.ts'

const START_OF_SCAN = 0xda
const END_OF_JPEG = Buffer.from([0xff, 0xd9])
const END_OF_GIF = Buffer.from([0x00, 0x3b])

export async function readPicture(
  { bytes, name, range, region }: DecodeRequest,
  kind: Kind,
): Promise<Decoded> {
  const { raster, pages } = await picturePage(bytes, kind, range.offset)
  const facts = `${name}: ${kind}, ${raster.width} × ${raster.height} pixels, ${formatBytes(bytes.length)}`
  const page = pages > 1 ? `, page ${range.offset} of ${pages}` : ''
  const more = range.offset < pages ? ` Continue with offset=${range.offset + 1}.` : ''
  const shown = region ? await cropped(raster, region) : raster
  const isShrunk = Math.max(shown.width, shown.height) > MAX_PICTURE_SIDE
  const part = region ? ` This is region ${region.join(', ')}.` : ''
  const closer = isShrunk ? ` Shown smaller: give a ${region ? 'smaller ' : ''}region to look closer.` : ''
  return { text: `[${facts}${page}.${part}${closer}${more}]`, pictures: [await fit(shown)] }
}

/** Only a TIFF has more than one. */
export async function picturePage(
  bytes: Uint8Array,
  kind: Kind,
  page: number,
): Promise<{ raster: Raster; pages: number }> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  if (kind === 'TIFF') return (await import('./tiff.ts')).tiffPage(file, page)
  return { raster: await onlyPage(file, kind), pages: 1 }
}

async function onlyPage(file: Buffer, kind: Kind): Promise<Raster> {
  if (isCutShort(file, kind)) throw cutShort()
  if (kind === 'HEIC') return (await import('./heic.ts')).heicPicture(file)
  const declared = imageMeta(file)
  refuseTooManyPixels(declared.width ?? 0, Math.abs(declared.height ?? 0))
  const image = new Transformer(kind === 'GIF' ? await firstFrame(file) : file)
  const { width, height, orientation } = await image.metadata(true)
  return upright({ image, width, height }, orientation)
}

/** The decoders of these kinds fill in what is missing, and half a docket must not pass for a whole one. */
function isCutShort(file: Buffer, kind: Kind): boolean {
  if (kind === 'GIF') {
    const end = file.findLastIndex((byte) => byte !== 0) + 1
    return !file.subarray(end - 2, end).equals(END_OF_GIF)
  }
  if (kind === 'HEIC') return boxesEnd(file) > file.length
  if (kind === 'WebP') return file.readUInt32LE(4) + 8 > file.length
  if (kind !== 'JPEG') return false
  // A thumbnail among the leading segments has an end mark of its own.
  let at = 2
  while (at + 4 <= file.length && file[at] === 0xff && file[at + 1] !== START_OF_SCAN) {
    at += file[at + 1] === 0xff ? 1 : 2 + file.readUInt16BE(at + 2)
  }
  return !file.includes(END_OF_JPEG, at)
}

/** A HEIC is a row of boxes that each begin with their length: 1 for a longer number, 0 for all the rest. */
function boxesEnd(file: Buffer): number {
  let at = 0
  while (at + 16 <= file.length || at === 0) {
    const stated = file.readUInt32BE(at)
    const length = stated === 1 ? Number(file.readBigUInt64BE(at + 8)) : stated
    if (length === 0) break
    // Some phones put a film or notes of their own after the picture's data.
    if (file.toString('latin1', at + 4, at + 8) === 'mdat') return at + length
    at += length
  }
  return at
}

async function firstFrame(gif: Buffer): Promise<Buffer> {
  const { createCanvas, loadImage } = await import('@napi-rs/canvas')
  const frame = await loadImage(gif)
  const canvas = createCanvas(frame.width, frame.height)
  canvas.getContext('2d').drawImage(frame, 0, 0)
  return canvas.encode('png')
}
