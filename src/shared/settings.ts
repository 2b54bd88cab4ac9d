import { z } from 'zod'
import { webAddress } from './fields.ts'
import { notifySchema, priceSchema } from './task.ts'
import { dollarsOrFree } from './units.ts'

export const settingsSchema = z.strictObject({
  endpoint: webAddress.optional(),
  daily_usd: dollarsOrFree.optional(),
  notify: notifySchema.prefault({}),
  prices: z.record(z.string(), priceSchema).default({}),
})

export type Settings = z.output<typeof settingsSchema>
