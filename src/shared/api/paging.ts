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

export const PAGING_API = {
  /** Fails with the cause if it is not delivered. */
  testPage: method({ webhook: z.string().max(4096) }).returns(),
  retryPage: method({ id: z.int() }).returns(),
  dropPage: method({ id: z.int() }).returns(),
  /** Null if every page has arrived. */
  pagingWarning: method({}).returns<string | null>(),
}
