// Only a script's timeout can interrupt a regular expression that backtracks.
import { Script, createContext } from 'node:vm'
import { fieldOf } from '../../shared/log/tool-traits.ts'
import { fitsName } from '../../shared/task/checks.ts'
import { SECOND } from '../../shared/text/units.ts'

export const MAX_NAMING_MS = SECOND

const script = new Script('work()')
let context: object | undefined

/** What `work` returns, or what `otherwise` does if it had to be stopped. */
export function within<Value>(timeout: number, work: () => Value, otherwise: () => Value): Value {
  context ??= createContext()
  try {
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the script returns what `work` does
    return script.runInContext(Object.assign(context, { work }), { timeout }) as Value
  } catch (error) {
    // The timeout is an Error of the script's realm, not of ours.
    if (fieldOf(error, 'code') !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
    return otherwise()
  } finally {
    Object.assign(context, { work: undefined })
  }
}

/**
 * The paths that `renamed_to` has not got through in time. Names are tried here before they enter the log,
 * because the reducer also runs in the console, where nothing can interrupt it.
 */
export function untriedNames(pattern: RegExp | undefined, paths: string[]): string[] {
  if (!pattern) return []
  let tried = 0
  const tryAll = (): string[] => {
    for (const path of paths) {
      fitsName(pattern, path.normalize())
      tried++
    }
    return []
  }
  return within(MAX_NAMING_MS, tryAll, () => paths.slice(tried))
}
