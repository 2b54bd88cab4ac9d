import { z } from 'zod'
import { webAddress } from './fields.ts'
import { priceSchema } from './task.ts'

export const settingsSchema = z.strictObject({
  endpoint: webAddress.optional(),
  prices: z.record(z.string(), priceSchema).default({}),
})

export type Settings = z.output<typeof settingsSchema>
export type SettingsDraft = z.input<typeof settingsSchema>
