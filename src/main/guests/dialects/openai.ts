// What OpenAI's two protocols share.
import { APIError } from 'openai'
import type { Server } from '../../models/protocol.ts'
import { errorInStream } from '../../models/protocols/openai-client.ts'
import { type Body, type Dialect, type Fields, anyValue } from '../dialect.ts'

export const OPENAI_FIELDS: Fields = {
  ...anyValue(`model tools tool_choice parallel_tool_calls stream stream_options temperature top_p top_logprobs
    metadata store user safety_identifier prompt_cache_key prompt_cache_retention prompt_cache_options reasoning`),
  service_tier: ['auto', 'default', 'flex'],
}

/** A project can be set to a tier that costs twice the listed price. */
export const tierFor = ({ isOfficial, provider }: Server, body: Body): Body =>
  isOfficial && provider === 'openai' && body.service_tier !== 'flex' ? { service_tier: 'default' } : {}

export const onOpenAi: Pick<Dialect, 'headers' | 'errorOf' | 'errorWithin'> = {
  headers: ['user-agent'],
  errorOf: (status, body, headers) => APIError.generate(status, body, undefined, headers),
  errorWithin: errorInStream,
}
