// What the decoding process can be asked to do. A job's code is in decoder.worker.ts, so the host never loads it.
import type { z } from 'zod'
import { gridSchema } from '../../shared/text/grid.ts'
import {
  compareRequestSchema,
  decodedSchema,
  pagesRequestSchema,
  requestSchema,
  takenPagesSchema,
  wholeTextRequestSchema,
  wholeTextSchema,
} from './messages.ts'
import { editedSchema, editSchema } from './sheet-edit/messages.ts'

/** `verb` completes "Cannot … a.pdf". A request has the `name` of its file, for that sentence. */
const TABLE = {
  read: { verb: 'read', request: requestSchema, reply: decodedSchema },
  search: { verb: 'search', request: wholeTextRequestSchema, reply: wholeTextSchema },
  compare: { verb: 'compare', request: compareRequestSchema, reply: gridSchema },
  editSheet: { verb: 'edit', request: editSchema, reply: editedSchema },
  takePages: { verb: 'take pages from', request: pagesRequestSchema, reply: takenPagesSchema },
}

export type JobName = keyof typeof TABLE
export type RequestOf<Name extends JobName> = z.output<(typeof TABLE)[Name]['request']> & { name: string }
export type ReplyOf<Name extends JobName> = z.output<(typeof TABLE)[Name]['reply']>

export const JOBS: {
  [Name in JobName]: { verb: string; request: z.ZodType<RequestOf<Name>>; reply: z.ZodType<ReplyOf<Name>> }
} = TABLE

export const isJobName = (name: unknown): name is JobName =>
  typeof name === 'string' && Object.hasOwn(JOBS, name)
