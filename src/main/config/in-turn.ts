/** Each call of the result begins when the one before it has ended. */
export function inTurn<Args extends unknown[], Value>(work: (...args: Args) => Promise<Value>) {
  let last: Promise<unknown> = Promise.resolve()
  return (...args: Args): Promise<Value> => {
    const result = last.then(() => work(...args))
    last = result.catch(() => undefined)
    return result
  }
}
