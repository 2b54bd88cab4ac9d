import { showInvisible } from '../../shared/text/format.ts'

export const EXIT = { success: 0, error: 1, refused: 2, unsuccessful: 3 } as const

export interface OutputOptions {
  json?: boolean
}

/** Text from a model or a file must not be able to send the terminal commands. */
export function say(text: string): void {
  process.stdout.write(`${showInvisible(text)}\n`)
}

export function warn(text: string): void {
  process.stderr.write(`${showInvisible(text)}\n`)
}

export function emit(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`)
}

/** One value, as JSON or in words. */
export function print<Value>({ json }: OutputOptions, value: Value, inWords: (value: Value) => string): void {
  if (json) emit(value)
  else say(inWords(value))
}

export function printList<Value>(
  options: OutputOptions,
  values: Value[],
  inWords: (value: Value) => string,
  none = '',
  asJson = (value: Value): unknown => value,
): void {
  for (const value of values) print(options, asJson(value), () => inWords(value))
  if (values.length === 0 && !options.json) say(none)
}
