// What a task gives its commands and checks beside the folder.
import { z } from 'zod'
import { listOf, orNumber, text } from './schema-parts.ts'

export const commandsSchema = z.strictObject({
  env: z.record(z.string(), orNumber(z.string())).default({}),
  read: listOf(text),
})
