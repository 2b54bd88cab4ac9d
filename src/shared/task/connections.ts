// What a task may talk to beyond its folder.
import { z } from 'zod'
import { flag, listOf, namedValues, orNumber, text, webAddress } from './schema-parts.ts'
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

/** The usual `mcpServers` entry: `command` for stdio, `url` for HTTP. */
export const mcpServerSchema = z
  .strictObject({
    type: z.enum(['stdio', 'http', 'streamable-http'], 'must be stdio or http').optional(),
    command: text.optional(),
    args: listOf(orNumber(z.string())),
    env: namedValues,
    sandbox: flag.default(true),
    url: text.optional(),
    headers: namedValues,
  })
  .refine(({ command, url }) => !command !== !url, 'needs either command or url, and not both')
export type McpServer = z.output<typeof mcpServerSchema>
