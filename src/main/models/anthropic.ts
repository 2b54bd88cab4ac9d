import Anthropic, { type ClientOptions } from '@anthropic-ai/sdk'
import type { Stream } from '@anthropic-ai/sdk/core/streaming'
import type { Task } from '../../shared/task.ts'
import type { Model } from '../engine/model.ts'
import { type ReadPicture, bodyWriter } from './anthropic-body.ts'
import { failureOf } from './anthropic-failures.ts'
import { ReplyAssembler } from './anthropic-stream.ts'
import { fetchSending } from './transport.ts'

export interface Endpoint {
  url: string
  key: string
}

/** The longest that a timer can be set for. The run's own stall and time limits come first. */
const NO_TIMEOUT = 2 ** 31 - 1

export function anthropicModel(
  task: Pick<Task, 'model' | 'effort'>,
  endpoint: Endpoint,
  readPicture: ReadPicture,
): Model {
  const settings: ClientOptions = {
    apiKey: endpoint.key,
    authToken: null,
    baseURL: endpoint.url,
    // A retry inside the SDK would be an attempt that nothing was reserved for.
    maxRetries: 0,
    timeout: NO_TIMEOUT,
    streamIdleTimeout: null,
    openTelemetry: false,
    logLevel: 'off',
  }
  const bodyOf = bodyWriter(task, readPicture)

  return {
    async send(request, options) {
      const assembler = new ReplyAssembler(options)
      try {
        const client = new Anthropic({ ...settings, fetch: fetchSending(bodyOf(request)) })
        const events = await client.post<Stream<Anthropic.RawMessageStreamEvent>>('/v1/messages', {
          headers: { 'content-type': 'application/json' },
          stream: true,
          signal: options.signal,
        })
        assembler.open()
        for await (const event of events) assembler.add(event)
        return assembler.finish()
      } catch (error) {
        return failureOf(error, assembler.isOpen, endpoint)
      }
    },
  }
}
