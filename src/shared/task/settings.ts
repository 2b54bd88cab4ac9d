import { z } from 'zod'
import { text, webAddress } from './schema-parts.ts'
import { providerNameSchema, providerSettingsSchema } from './providers.ts'
import { notifySchema, priceSchema } from './task.ts'
import { dollarsOrFree } from '../text/units.ts'

export const settingsSchema = z.strictObject({
  /** The address of the provider `anthropic`, below ANTHROPIC_BASE_URL. */
  endpoint: webAddress.optional(),
  providers: z.record(providerNameSchema, providerSettingsSchema).default({}),
  /** What the New run form starts with, and what `doctor` tries. A task file says its own. */
  new_tasks: z.strictObject({ provider: text, model: text }).optional(),
  daily_usd: dollarsOrFree.optional(),
  notify: notifySchema.prefault({}),
  prices: z.record(z.string(), priceSchema).default({}),
})

export type Settings = z.output<typeof settingsSchema>
