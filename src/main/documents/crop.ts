import { ResizeFilterType, ResizeFit, Transformer } from '@napi-rs/image'
import { IN_PASSING, type Raster } from './fit.ts'
import type { Region } from './region.ts'

/** Rounded outwards, so it is never empty. */
export async function cropped(raster: Raster, [left, top, right, bottom]: Region): Promise<Raster> {
  const x = Math.floor((left * raster.width) / 100)
  const y = Math.floor((top * raster.height) / 100)
  const width = Math.ceil((right * raster.width) / 100) - x
  const height = Math.ceil((bottom * raster.height) / 100) - y
  // A fax has yet to be stretched to its size.
  const whole = raster.image.resize(raster.width, raster.height, ResizeFilterType.Nearest, ResizeFit.Fill)
  return { image: new Transformer(await whole.crop(x, y, width, height).png(IN_PASSING)), width, height }
}
