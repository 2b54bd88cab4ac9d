import path from 'node:path'
import { setFlagsFromString } from 'node:v8'
import { Worker } from 'node:worker_threads'
import { z } from 'zod'
import { messageOf } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { ToolFailure } from '../engine/tool.ts'
import { isJobName, JOBS, type JobName, type ReplyOf, type RequestOf } from './jobs.ts'
import { Unreadable, type Answer } from './messages.ts'

const WATCHDOG = path.join(import.meta.dirname, `watchdog.worker${path.extname(import.meta.filename)}`)

const orderSchema = z.object({
  job: z.custom<JobName>(isJobName),
  request: z.looseObject({ name: z.string() }),
})

/** Each is loaded when it is first wanted. */
const WORK: { [Name in JobName]: (request: RequestOf<Name>) => Promise<ReplyOf<Name>> } = {
  read: async (request) => (await import('./readers.ts')).decode(request),
  search: async (request) => (await import('./whole-text.ts')).wholeText(request),
  compare: async (request) => (await import('./workbook/compare.ts')).compareWorkbooks(request),
  editSheet: async (request) => (await import('./sheet-edit/edit.ts')).editWorkbook(request),
  takePages: async (request) => (await import('./pdf/take-pages.ts')).takePages(request),
}

const run = <Name extends JobName>(job: Name, request: unknown): Promise<ReplyOf<Name>> =>
  WORK[job](JOBS[job].request.parse(request))

async function answer({ job, request }: z.output<typeof orderSchema>): Promise<Answer> {
  try {
    return { reply: await run(job, request) }
  } catch (error) {
    if (error instanceof ToolFailure) return { failure: error.message }
    const detail = clip(messageOf(error), 200).trim().replace(/\.$/, '')
    // A decoder that trips over a missing part says nothing about the file.
    const damage = error instanceof TypeError ? 'a part of it is missing or malformed' : detail
    const cause = error instanceof Unreadable ? error.message : `it is damaged (${damage})`
    return { failure: `Cannot ${JOBS[job].verb} ${request.name}: ${cause}.` }
  }
}

// Left to itself, the heap grows to four times what a large workbook needs before it is collected.
setFlagsFromString('--heap-growing-percent=60')
new Worker(WATCHDOG, { workerData: process.argv[2] }).unref()
process.on('message', (message) => {
  void answer(orderSchema.parse(message)).then((reply) => process.send?.(reply))
})
