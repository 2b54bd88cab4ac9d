// What the process that examines saved logs is asked, and what it answers.
import { z } from 'zod'
import type { RunCard } from '../../shared/views/summary.ts'
import type { Survey } from './verify.ts'

export interface ExaminedLog {
  card: RunCard
  /** As JSON, those that can be replayed. */
  events: string[]
  /** What is wrong with the one after them. */
  problem?: string
  survey: Survey
  bytes: number
}

const requestSchema = z.object({ name: z.string(), file: z.union([z.string(), z.instanceof(Buffer)]) })

export const JOBS = { examine: { verb: 'open', request: requestSchema, reply: z.custom<ExaminedLog>() } }
