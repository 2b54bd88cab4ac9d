/** Bad input from a person: nothing was started, and the message gives the cause and the cure. */
export class Refusal extends Error {
  override name = 'Refusal'
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The `code` of a system or SQLite error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined
}

/** What `work` returns, or the message of its Refusal. Any other failure is passed on. */
export function orProblem<Value>(work: () => Value): { value?: Value; problem: string | null } {
  try {
    return { value: work(), problem: null }
  } catch (error) {
    if (error instanceof Refusal) return { problem: error.message }
    throw error
  }
}
