import type { Ending } from '../../shared/log/endings.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { explainStoreFailure, isStoreFailure } from '../store/database.ts'

export function errorEnding(error: unknown): Ending {
  const detail = isStoreFailure(error)
    ? `The run could not be recorded any further, because ${explainStoreFailure(error)}`
    : `Nightdesk failed: ${messageOf(error)}`
  return { reason: 'error', detail }
}

/** Any failure of a command, as a sentence for a person. */
export function explainFailure(error: unknown): string {
  return isStoreFailure(error)
    ? `That could not be done, because ${explainStoreFailure(error)}`
    : messageOf(error)
}
