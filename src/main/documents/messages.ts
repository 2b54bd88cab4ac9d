// What passes between the host and the decoding process.
import { z } from 'zod'
import { plural } from '../../shared/text/format.ts'
import { regionSchema } from './region.ts'

export const bytesSchema = z.custom<Uint8Array>((value) => value instanceof Uint8Array)

export const requestSchema = z.object({
  bytes: bytesSchema,
  name: z.string(),
  range: z.object({
    offset: z.number(),
    column: z.number(),
    limit: z.number().optional(),
    resultBytes: z.number(),
  }),
  /** Of a workbook. */
  sheet: z.string().optional(),
  cells: z.string().optional(),
  /** Of a picture, or of the page at the offset. */
  region: regionSchema.optional(),
})
export type DecodeRequest = z.output<typeof requestSchema>

/** Null is no file. `most` is how many cells with a new entry are given. */
export const compareRequestSchema = z.object({
  name: z.string(),
  before: bytesSchema.nullable(),
  after: bytesSchema.nullable(),
  most: z.number(),
})
export type CompareRequest = z.output<typeof compareRequestSchema>

/** Each span is a first and a last page, from 1. */
export const pagesRequestSchema = z.object({
  bytes: bytesSchema,
  name: z.string(),
  spans: z.array(z.tuple([z.number(), z.number()])),
})
export type PagesRequest = z.output<typeof pagesRequestSchema>

/** `total` counts the pages of the original. */
export const takenPagesSchema = z.object({ bytes: bytesSchema, total: z.number() })
export type TakenPages = z.output<typeof takenPagesSchema>

const pictureSchema = z.object({ data: bytesSchema, mediaType: z.enum(['image/jpeg', 'image/png']) })
export type PreparedPicture = z.output<typeof pictureSchema>

/** `turn` is quarter turns clockwise. */
export const drawRequestSchema = z.object({
  bytes: bytesSchema,
  name: z.string(),
  page: z.number(),
  turn: z.number(),
})
export type DrawRequest = z.output<typeof drawRequestSchema>

export const drawnPageSchema = pictureSchema.extend({
  width: z.number(),
  height: z.number(),
  pageCount: z.number(),
})
export type DrawnPage = z.output<typeof drawnPageSchema>

export const decodedSchema = z.object({ text: z.string(), pictures: z.array(pictureSchema).optional() })
export type Decoded = z.output<typeof decodedSchema>

export const wholeTextRequestSchema = z.object({
  bytes: bytesSchema,
  name: z.string(),
  firstPage: z.number(),
})
export type WholeTextRequest = z.output<typeof wholeTextRequestSchema>

/** One part, or one for each page. A long PDF takes several requests. */
export const wholeTextSchema = z.object({
  parts: z.array(
    z.object({ text: z.string(), page: z.number().optional(), lacks: z.enum(['scan', 'damage']).optional() }),
  ),
  nextPage: z.number().optional(),
})
export type WholeText = z.output<typeof wholeTextSchema>

export const answerSchema = z.union([z.object({ failure: z.string() }), z.object({ reply: z.unknown() })])
export type Answer = z.output<typeof answerSchema>

/** Its message completes "Cannot read a.pdf: …". */
export class Unreadable extends Error {}

export const cutShort = () => new Unreadable('it is damaged (the end of the file is missing)')

export const NO_REGIONS = 'only a picture or a PDF has regions. Leave out region'

export const noSuchPage = (pages: number) => new Unreadable(`it has only ${plural(pages, 'page')}`)

export const pastLastPage = (pages: number) =>
  new Unreadable(`offset is the page, and it has only ${plural(pages, 'page')}`)
