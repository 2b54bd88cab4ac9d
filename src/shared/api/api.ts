// Nightdesk's API, declared once and carried over Electron IPC, loopback HTTP or a plain call. Inputs come
// from outside, so they are parsed. Outputs come from our own main process, so they only have types.
import type { z } from 'zod'
import { EVALS_API } from './evals.ts'
import { MAINTENANCE_API } from './maintenance.ts'
import { PAGING_API } from './paging.ts'
import { PREVIEW_API } from './preview.ts'
import { REQUESTS_API } from './requests.ts'
import { REVIEW_API } from './review.ts'
import { RUNS_API } from './runs.ts'
import { SERVICE_API } from './service.ts'
import { TASKS_API } from './tasks.ts'

export const API = {
  ...RUNS_API,
  ...REQUESTS_API,
  ...REVIEW_API,
  ...TASKS_API,
  ...PREVIEW_API,
  ...PAGING_API,
  ...EVALS_API,
  ...MAINTENANCE_API,
  ...SERVICE_API,
}

export type Method = keyof typeof API
export type Input<M extends Method> = z.output<(typeof API)[M]['input']>
export type Output<M extends Method> = z.output<(typeof API)[M]['output']>
