import { setFlagsFromString } from 'node:v8'
import { Worker } from 'node:worker_threads'
import { z } from 'zod'
import { messageOf } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { ToolFailure } from '../engine/tool.ts'
import type { Job } from './job-process.ts'
import { Unreadable, type Answer } from './messages.ts'
import { workerBeside } from '../package-paths.ts'

const WATCHDOG = workerBeside(import.meta.filename, 'watchdog')

const orderSchema = z.object({ job: z.string(), request: z.looseObject({ name: z.string() }) })

/** Makes this process the other end of a JobProcess. */
export function serve<Jobs extends Record<keyof Jobs, Job>>(
  jobs: Jobs,
  work: {
    [Name in keyof Jobs]: (request: z.output<Jobs[Name]['request']>) => Promise<z.output<Jobs[Name]['reply']>>
  },
): void
export function serve(
  jobs: Record<string, Job>,
  work: Record<string, (request: { name: string }) => Promise<unknown>>,
): void {
  async function answer({ job, request }: z.output<typeof orderSchema>): Promise<Answer> {
    try {
      return { reply: await work[job]!(jobs[job]!.request.parse(request)) }
    } catch (error) {
      if (error instanceof ToolFailure) return { failure: error.message }
      const detail = clip(messageOf(error), 200).trim().replace(/\.$/, '')
      // A decoder that trips over a missing part says nothing about the file.
      const damage = error instanceof TypeError ? 'a part of it is missing or malformed' : detail
      const cause = error instanceof Unreadable ? error.message : `it is damaged (${damage})`
      return { failure: `Cannot ${jobs[job]!.verb} ${request.name}: ${cause}.` }
    }
  }

  // Left to itself, the heap grows to four times what a large workbook needs before it is collected.
  setFlagsFromString('--heap-growing-percent=60')
  new Worker(WATCHDOG, { workerData: process.argv[2] }).unref()
  process.on('message', (message) => {
    void answer(orderSchema.parse(message)).then((reply) => process.send?.(reply))
  })
}
