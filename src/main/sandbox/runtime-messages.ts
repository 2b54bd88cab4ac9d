// What the host and the sandbox-runtime helper say to each other.
import { z } from 'zod'

const paths = z.array(z.string())

export const wrapRequestSchema = z.object({
  command: z.string(),
  readable: paths,
  hidden: paths,
  writable: paths,
  readOnly: paths,
  /** On the machine's loopback. The first is the run's proxy. */
  ports: z.array(z.number()),
})
export type WrapRequest = z.output<typeof wrapRequestSchema>

export const wrapReplySchema = z.union([z.object({ wrapped: z.string() }), z.object({ fault: z.string() })])
export type WrapReply = z.output<typeof wrapReplySchema>
