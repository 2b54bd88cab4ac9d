import { messageOf } from '../../shared/text/errors.ts'

/** For work that is tried again and again: a failure is printed once, until a different one comes. */
export function failureReporter(cannot: string): (error: unknown) => void {
  let last = ''
  return (error) => {
    const message = messageOf(error)
    if (message !== last) console.error(`${cannot}: ${message}`)
    last = message
  }
}
