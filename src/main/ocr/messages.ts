// What passes between the host and the reading process.
import { z } from 'zod'
import { boxSchema } from '../../shared/log/values.ts'
import { bytesSchema } from '../documents/messages.ts'

const pointSchema = z.tuple([z.number(), z.number()])

/** One stretch of print. Places are fractions of the upright page. */
const lineSchema = z.object({
  text: z.string(),
  /** Stretches that stand side by side share a row, counted from the top. */
  row: z.number(),
  box: boxSchema,
  /** From 0 to 1: the mean over its characters. */
  confidence: z.number(),
  /** The same, for each index of `text`. */
  confidences: z.array(z.number()),
  /** Top left, top right and bottom left, which differ from the box's when the print is skewed. */
  corners: z.tuple([pointSchema, pointSchema, pointSchema]),
  /** For each index of `text`, how far along the line its middle is. */
  middles: z.array(z.number()),
})
export type ScanLine = z.output<typeof lineSchema>

/** `turn` is the quarter turns clockwise that make the page upright. `pages` counts the whole file's. */
export const readingSchema = z.object({ turn: z.number(), lines: z.array(lineSchema), pages: z.number() })
export type Reading = z.output<typeof readingSchema>

const lookSchema = z.enum(['first', 'second'])
export type Look = z.output<typeof lookSchema>

const requestSchema = z.object({
  bytes: bytesSchema,
  name: z.string(),
  page: z.number(),
  look: lookSchema,
  weights: z.object({ folder: z.string(), id: z.string() }),
})
export type ReadingRequest = z.output<typeof requestSchema>

export const JOBS = {
  read: { verb: 'read', request: requestSchema, reply: readingSchema },
  load: { verb: 'load', request: requestSchema.pick({ name: true, weights: true }), reply: z.null() },
}
