// What a task may talk to beyond its folder.
import { z } from 'zod'
import { namedValues, text, webAddress } from './schema-parts.ts'
import { count } from '../text/units.ts'

export const networkEntrySchema = z.strictObject({
  url: webAddress,
  per_minute: count().default(60),
  max_requests: count().default(1000),
  /** A JSON Schema file for 2xx bodies. */
  schema: text.optional(),
  headers: namedValues,
})
export type NetworkEntry = z.output<typeof networkEntrySchema>
