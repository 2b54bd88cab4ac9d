// Following a request after it has stopped waiting.
import { z } from 'zod'
import type { Fate } from '../views/fate.ts'
import { method, run } from './method.ts'

export const REQUESTS_API = {
  /** What became of the request that has this `seq`. */
  fate: method({ run, seq: z.int().min(1) }).returns<Fate>(),
}
