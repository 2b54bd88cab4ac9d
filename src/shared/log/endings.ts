import { z } from 'zod'

export const REASONS = [
  'verified',
  'answered',
  'blocked',
  'check_failed',
  'step_limit',
  'token_limit',
  'spend_limit',
  'time_limit',
  'repeating',
  'no_progress',
  'policy_violation',
  'refused',
  'stopped',
  'interrupted',
  'error',
] as const
export type Reason = (typeof REASONS)[number]

/** The job was brought to its end, with checks or without. */
export const isFinish = (reason?: Reason | null): boolean => reason === 'verified' || reason === 'answered'

export const endingSchema = z.object({
  reason: z.enum(REASONS),
  /** One sentence for the operator. */
  detail: z.string(),
  /** The steps that show why. */
  steps: z.array(z.number()).optional(),
  /** With `spend_limit`, the cap that it shares with other runs, if it was not its own. */
  sharedCap: z.enum(['daily', 'suite']).optional(),
})
export type Ending = z.output<typeof endingSchema>

/** The one word that a run goes by in a list. */
export type Standing =
  | 'Running'
  | 'Waiting'
  | 'Verified'
  | 'Unchecked'
  | 'Undone'
  | 'Partly undone'
  | 'Changed since'
  | 'Blocked'
  | 'Halted'
  | 'Stopped'
  | 'Interrupted'
  | 'Failed'

const STANDINGS: Partial<Record<Reason, Standing>> = {
  verified: 'Verified',
  answered: 'Unchecked',
  blocked: 'Blocked',
  stopped: 'Stopped',
  interrupted: 'Interrupted',
  error: 'Failed',
}

/** As a run stands at its ending. A summary's `standing` also follows what has happened since. */
export const standingAfter = (reason: Reason): Standing => STANDINGS[reason] ?? 'Halted'
