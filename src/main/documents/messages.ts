// What passes between the host and the decoding process.
import { z } from 'zod'
import { plural } from '../../shared/text/format.ts'

const bytes = z.custom<Uint8Array>((value) => value instanceof Uint8Array)

export const requestSchema = z.object({
  bytes,
  name: z.string(),
  range: z.object({
    offset: z.number(),
    column: z.number(),
    limit: z.number().optional(),
    resultBytes: z.number(),
  }),
})
export type DecodeRequest = z.output<typeof requestSchema>

const pictureSchema = z.object({ data: bytes, mediaType: z.enum(['image/jpeg', 'image/png']) })
export type PreparedPicture = z.output<typeof pictureSchema>

const decodedSchema = z.object({ text: z.string(), pictures: z.array(pictureSchema).optional() })
export type Decoded = z.output<typeof decodedSchema>

export const replySchema = z.union([decodedSchema, z.object({ failure: z.string() })])
export type DecodeReply = z.output<typeof replySchema>

/** Its message completes "Cannot read a.pdf: …". */
export class Unreadable extends Error {}

export const cutShort = () => new Unreadable('it is damaged (the end of the file is missing)')

export const pastLastPage = (pages: number) =>
  new Unreadable(`offset is the page, and it has only ${plural(pages, 'page')}`)
