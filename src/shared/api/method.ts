import { z } from 'zod'

/** Declares one method of the console's API: the input that is parsed, and the type that comes back. */
export function method<Shape extends z.ZodRawShape>(shape: Shape) {
  return { returns: <Value = null>() => ({ input: z.strictObject(shape), output: z.custom<Value>() }) }
}
