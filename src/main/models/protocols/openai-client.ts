// What the protocols on OpenAI's client share.
import OpenAI, { APIConnectionError, APIError } from 'openai'
import { z } from 'zod'
import type { Picture, Usage } from '../../../shared/log/messages.ts'
import { isRecord } from '../../../shared/task/schema-parts.ts'
import { type Endpoint, type Protocol, type Server, type Target, base64Of, rootOf } from '../protocol.ts'
import { optionalText, tokenCount } from '../reply-builder.ts'
import { endpointOn, sdkOptions } from '../sdk-options.ts'

const TOO_LONG = new Set(['context_length_exceeded', 'exceed_context_size_error'])
/** The first is a 429 that no wait will cure. The others come inside a stream, with no status. */
const FINAL = new Set(['insufficient_quota', 'invalid_prompt', 'invalid_request_error'])

const modelsSchema = z.object({ data: z.array(z.object({ id: z.string() })).nullable() })
const errorSchema = z.union([
  z.string().transform((message) => ({ message, code: null, type: null, n_ctx: null })),
  z.object({
    message: optionalText,
    code: z.union([z.string(), z.int()]).nullish(),
    type: optionalText,
    n_ctx: tokenCount,
  }),
])

/** An address that has a version of its own, such as `/v1beta/openai`, gets no `/v1`. */
export function baseOf(server: Server): string {
  const root = rootOf(server)
  return /\/v\d/.test(new URL(root).pathname) && !server.url.startsWith(`${root}/v1`) ? root : `${root}/v1`
}

const clientFor = (server: Server, baseURL = baseOf(server)) =>
  new OpenAI({ ...sdkOptions(server, 'openai'), baseURL })

export const endpointAt = (server: Server, path: string, baseURL?: string): Promise<Endpoint> =>
  endpointOn(clientFor(server, baseURL), server, 'openai', path)

const isAnswer = (error: unknown): error is APIError =>
  error instanceof APIError && !(error instanceof APIConnectionError)

/** For an error that a stream reports as an event. */
export const errorInStream = (error: object) => new APIError(undefined, error, undefined, undefined)

export const onOpenAiClient: Pick<Protocol, 'errorOf' | 'answerIn' | 'listModels'> = {
  errorOf: ({ status, json, text, headers }) =>
    new APIError(status, (isRecord(json) ? json.error : undefined) ?? json, text, headers),
  answerIn(error) {
    if (!isAnswer(error)) return undefined
    const { message, code, type, n_ctx: window } = errorSchema.safeParse(error.error).data ?? {}
    // OpenRouter and llama.cpp give an error inside a stream its status as its code.
    const status = error.status ?? (typeof code === 'number' ? code : undefined)
    const names = [code, status === undefined || status === 429 || TOO_LONG.has(type ?? '') ? type : ''].map(
      String,
    )
    return {
      status,
      headers: error.headers,
      message: message ?? error.message.replace(/^\d{3} /, ''),
      window: window ?? undefined,
      ...(names.some((name) => FINAL.has(name)) && { nature: 'permanent' }),
      ...(names.some((name) => TOO_LONG.has(name)) && { nature: 'too_long' }),
    }
  },
  async listModels(server, signal) {
    const { data } = modelsSchema.parse(await clientFor(server).get('/models', { signal }))
    return (data ?? []).map(({ id }) => id)
  },
}

export const dataAddressOf = (target: Target, picture: Picture): string =>
  `data:${picture.mediaType};base64,${base64Of(target, picture)}`

export const cacheUseSchema = z
  .object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount })
  .nullish()

/** Here the count of input includes what was read from the cache or written to it. */
export function usageOf(input: number, output: number, cache: z.output<typeof cacheUseSchema>): Usage {
  const cacheRead = Math.min(input, cache?.cached_tokens ?? 0)
  const cacheWrite = Math.min(input - cacheRead, cache?.cache_write_tokens ?? 0)
  return { input: input - cacheRead - cacheWrite, cacheWrite, cacheRead, output }
}
