// Pages to the operator's webhook.
import { z } from 'zod'
import { method } from './method.ts'

/** A page whose webhook has failed at least once. */
export interface UndeliveredPage {
  id: number
  run: string | null
  text: string
  at: number
  tries: number
  error: string
  /** Null once it has been given up. */
  nextTryAt: number | null
}

const address = z.string().max(4096)

export const PAGING_API = {
  /** Fails with the cause if it is not delivered or, with `replies`, if a reply does not come back. */
  testPage: method({
    webhook: address.optional(),
    replies: address.optional(),
    /** The saved settings fill in what is left out, as they do for a task. */
    withSettings: z.boolean().optional(),
  }).returns<{ replied: boolean }>(),
  retryPage: method({ id: z.int() }).returns(),
  dropPage: method({ id: z.int() }).returns(),
  /** Null if every page has arrived. */
  pagingWarning: method({}).returns<string | null>(),
}
