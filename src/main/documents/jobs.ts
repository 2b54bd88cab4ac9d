// What the decoding process can be asked to do. A job's code is loaded only there, when it is first wanted.
import type { z } from 'zod'
import { gridSchema } from '../../shared/text/grid.ts'
import {
  compareRequestSchema,
  decodedSchema,
  requestSchema,
  wholeTextRequestSchema,
  wholeTextSchema,
} from './messages.ts'
import { editedSchema, editSchema } from './sheet-edit/messages.ts'

interface Job<Request, Reply> {
  /** Completes "Cannot … a.pdf". */
  verb: string
  request: z.ZodType<Request>
  reply: z.ZodType<Reply>
  run(request: unknown): Promise<Reply>
}

/** A request has the `name` of its file, for what is said when it fails. */
function job<Request extends { name: string }, Reply>(
  verb: string,
  request: z.ZodType<Request>,
  reply: z.ZodType<Reply>,
  load: () => Promise<(request: Request) => Promise<NoInfer<Reply>>>,
): Job<Request, Reply> {
  return { verb, request, reply, run: async (sent) => (await load())(request.parse(sent)) }
}

const TABLE = {
  editSheet: job(
    'edit',
    editSchema,
    editedSchema,
    async () => (await import('./sheet-edit/edit.ts')).editWorkbook,
  ),
  compare: job(
    'compare',
    compareRequestSchema,
    gridSchema,
    async () => (await import('./workbook/compare.ts')).compareWorkbooks,
  ),
  read: job('read', requestSchema, decodedSchema, async () => (await import('./readers.ts')).decode),
  search: job(
    'search',
    wholeTextRequestSchema,
    wholeTextSchema,
    async () => (await import('./whole-text.ts')).wholeText,
  ),
}

export type JobName = keyof typeof TABLE
export type RequestOf<Name extends JobName> = z.output<(typeof TABLE)[Name]['request']> & { name: string }
export type ReplyOf<Name extends JobName> = z.output<(typeof TABLE)[Name]['reply']>

export const JOBS: { [Name in JobName]: Job<RequestOf<Name>, ReplyOf<Name>> } = TABLE

export const isJobName = (name: unknown): name is JobName =>
  typeof name === 'string' && Object.hasOwn(JOBS, name)
