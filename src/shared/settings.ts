import { z } from 'zod'
import { priceSchema } from './task.ts'

export const webAddress = z.url({ protocol: /^https?$/, error: 'must be an http or https address' })

export const settingsSchema = z.strictObject({
  endpoint: webAddress.optional(),
  prices: z.record(z.string(), priceSchema).default({}),
})

export type Settings = z.output<typeof settingsSchema>
export type SettingsDraft = z.input<typeof settingsSchema>
