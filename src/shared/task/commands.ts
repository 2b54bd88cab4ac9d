// What a task gives its commands and checks beside the folder.
import { z } from 'zod'
import { hostEntrySchema } from './hosts.ts'
import { listOf, orNumber, text } from './schema-parts.ts'

const name = z.string().regex(/^[A-Za-z_]\w*$/)
/** YAML reads the `true` of `CI: true` as a flag. */
const value = z.preprocess(
  (given: string | number | boolean) => (typeof given === 'boolean' ? String(given) : given),
  orNumber(z.string({ error: 'must be text' }).refine((given) => !given.includes('\0'), 'cannot hold NUL')),
)

export const commandsSchema = z.strictObject({
  env: z
    .record(name, value, {
      error: ({ code }) =>
        code === 'invalid_key' ? 'is no name for a variable; use letters, digits and _' : undefined,
    })
    .default({}),
  read: listOf(orNumber(text)),
  hosts: listOf(hostEntrySchema),
  setup: listOf(text),
})
