import { z } from 'zod'
import type { RunOptions } from '../../shared/api/library.ts'
import { Refusal } from '../../shared/text/errors.ts'

const callback = <Key extends keyof RunOptions>() =>
  z.custom<RunOptions[Key]>((value) => typeof value === 'function', 'must be a function').optional()

/** Strict, since a misspelt `onApproval` would leave the run waiting for ever. */
const optionsSchema = z.strictObject({
  tools: z.record(z.string(), z.unknown(), 'must be an object, with a tool under each name').optional(),
  onEvent: callback<'onEvent'>(),
  onApproval: callback<'onApproval'>(),
  onQuestion: callback<'onQuestion'>(),
  onWarning: callback<'onWarning'>(),
  signal: z.instanceof(AbortSignal, { error: 'must be an AbortSignal' }).optional(),
})

export function checkOptions(options: unknown): z.output<typeof optionsSchema> {
  const parsed = optionsSchema.safeParse(options)
  if (!parsed.success) throw new Refusal(`Bad options for runTask:\n${z.prettifyError(parsed.error)}`)
  return parsed.data
}
