import { z } from 'zod'

/** Declares one method of the API: the input that is parsed, and the type that comes back. */
export function method<Shape extends z.ZodRawShape>(shape: Shape) {
  return { returns: <Value = null>() => ({ input: z.strictObject(shape), output: z.custom<Value>() }) }
}

type Methods = Record<string, { input: z.ZodType; output: z.ZodType }>
/** One that has nothing to return answers null. */
type Result<Value> = [Value] extends [null] ? unknown : Value | Promise<Value>

/** What carries out a feature's methods. */
export type Handlers<Api extends Methods> = {
  [M in keyof Api]: (input: z.output<Api[M]['input']>) => Result<z.output<Api[M]['output']>>
}

export const MAX_NOTE_LENGTH = 10_000

/** An id, or the start of one. */
export const run = z.string()
export const path = z.string().min(1)
export const note = z
  .string()
  .max(MAX_NOTE_LENGTH, 'A note can have at most 10,000 characters. Put the rest in a file in the folder.')
/** Checked against its own schema by the handler, which reports problems by key. */
export const draft = z.record(z.string(), z.unknown())
