import { Transformer } from '@napi-rs/image'
import decode from 'heic-decode'
import { z } from 'zod'
import { refuseTooManyPixels, type Raster } from './fit.ts'

/** What the library gives before it decodes, and its types leave out. */
const sizeSchema = z.object({ width: z.number(), height: z.number() })
const listSchema = z.object({ dispose: z.function() })

/** The first picture, turned as the file asks. */
export async function heicPicture(buffer: Buffer): Promise<Raster> {
  const pictures = await decode.all({ buffer })
  try {
    const { width, height } = sizeSchema.parse(pictures[0])
    refuseTooManyPixels(width, height)
    const { data } = await pictures[0]!.decode()
    return { image: Transformer.fromRgbaPixels(data, width, height), width, height }
  } finally {
    listSchema.parse({ dispose: Reflect.get(pictures, 'dispose') as unknown }).dispose()
  }
}
