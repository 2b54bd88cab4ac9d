// From decoded pixels to a picture that the API accepts.
import { CompressionType, Orientation, ResizeFilterType, ResizeFit, Transformer } from '@napi-rs/image'
import { MAX_PICTURE_BYTES, MAX_PICTURE_SIDE, MAX_PIXELS } from './limits.ts'
import { Unreadable, type PreparedPicture } from './messages.ts'

/** EXIF's orientations 2 to 8. */
const TURNS = [
  Orientation.MirrorHorizontal,
  Orientation.Rotate180,
  Orientation.MirrorVertical,
  Orientation.MirrorHorizontalAndRotate270Cw,
  Orientation.Rotate90Cw,
  Orientation.MirrorHorizontalAndRotate90Cw,
  Orientation.Rotate270Cw,
]
const JPEG_QUALITIES = [85, 65, 45]
/** A larger PNG is a photograph or a noisy scan, which JPEG holds in far less. */
const MAX_PNG_BYTES = 120_000
const SHRINK = 0.75
/** For a PNG that is only handed to the next step. Packing a noisy scan well takes four times as long. */
export const IN_PASSING = { compressionType: CompressionType.Fast }

/** `width` and `height` are those of the upright picture. */
export interface Raster {
  image: Transformer
  width: number
  height: number
}

export function refuseTooManyPixels(width: number, height: number): void {
  if (width * height <= MAX_PIXELS) return
  throw new Unreadable(`it is ${width} × ${height} pixels, over the limit of ${MAX_PIXELS / 1e6} million`)
}

/** `orientation` is EXIF's, in which 5 to 8 lie on their side. */
export function upright({ image, width, height }: Raster, orientation = 1): Raster {
  const turn = TURNS[orientation - 2]
  if (turn === undefined) return { image, width, height }
  image.rotate(turn)
  return orientation < 5 ? { image, width, height } : { image, width: height, height: width }
}

/** Four bytes a pixel, with nothing left transparent. */
export async function onWhite(raster: Raster, scale: number): Promise<Raster> {
  const width = Math.max(1, Math.round(raster.width * scale))
  const height = Math.max(1, Math.round(raster.height * scale))
  const resized = await raster.image
    .resize(width, height, ResizeFilterType.CatmullRom, ResizeFit.Fill)
    .png(IN_PASSING)
  const white = Buffer.alloc(width * height * 4, 255)
  return { image: Transformer.fromRgbaPixels(white, width, height).overlay(resized, 0, 0), width, height }
}

export async function fit(raster: Raster, side = MAX_PICTURE_SIDE): Promise<PreparedPicture> {
  const scale = Math.min(1, side / Math.max(raster.width, raster.height))
  const { image, width, height } = await onWhite(raster, scale)
  const png = await image.png()
  if (png.length <= MAX_PNG_BYTES) return { data: png, mediaType: 'image/png' }
  for (const quality of JPEG_QUALITIES) {
    const jpeg = await new Transformer(png).jpeg(quality)
    if (jpeg.length <= MAX_PICTURE_BYTES) return { data: jpeg, mediaType: 'image/jpeg' }
  }
  return fit({ image: new Transformer(png), width, height }, Math.max(width, height) * SHRINK)
}
