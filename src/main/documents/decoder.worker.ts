import path from 'node:path'
import { Worker } from 'node:worker_threads'
import { messageOf } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { ToolFailure } from '../engine/tool.ts'
import { requestSchema, Unreadable, type DecodeReply, type DecodeRequest } from './messages.ts'
import { decode } from './readers.ts'

const WATCHDOG = path.join(import.meta.dirname, `watchdog.worker${path.extname(import.meta.filename)}`)

async function answer(request: DecodeRequest): Promise<DecodeReply> {
  try {
    return await decode(request)
  } catch (error) {
    if (error instanceof ToolFailure) return { failure: error.message }
    const detail = clip(messageOf(error), 200).trim().replace(/\.$/, '')
    // A decoder that trips over a missing part says nothing about the file.
    const damage = error instanceof TypeError ? 'a part of it is missing or malformed' : detail
    const cause = error instanceof Unreadable ? error.message : `it is damaged (${damage})`
    return { failure: `Cannot read ${request.name}: ${cause}.` }
  }
}

new Worker(WATCHDOG, { workerData: process.argv[2] }).unref()
process.on('message', (message) => {
  void answer(requestSchema.parse(message)).then((reply) => process.send?.(reply))
})
