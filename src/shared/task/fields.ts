// The values that a task asks for from each item.
import { z } from 'zod'

export const FIELD_KINDS = ['text', 'date', 'money', 'number'] as const
export type FieldKind = (typeof FIELD_KINDS)[number]

export const fieldsSchema = z.record(
  z.string(),
  z.enum(FIELD_KINDS, `must be one of ${FIELD_KINDS.join(', ')}`),
)
export type Fields = z.output<typeof fieldsSchema>

/** By field, as they are written: a date as 2026-03-04, money with two decimals. */
export const valuesSchema = z.record(z.string(), z.string())
export type Values = z.output<typeof valuesSchema>
