// What a protocol is. Each file in protocols/ is one of these, and alone knows its vendor's field names.
import type { Tariff } from '../../shared/log/events.ts'
import type { Message, Picture, ReplyBlock } from '../../shared/log/messages.ts'
import type { ProtocolName } from '../../shared/task/providers.ts'
import type { Task } from '../../shared/task/task.ts'
import type { ModelRequest } from '../engine/model.ts'
import type { ReplyBuilder } from './reply-builder.ts'

export const PROTOCOLS: Record<ProtocolName, () => Promise<{ protocol: Protocol }>> = {
  anthropic: () => import('./protocols/anthropic.ts'),
  openai: () => import('./protocols/chat-completions.ts'),
  responses: () => import('./protocols/responses.ts'),
  ollama: () => import('./protocols/ollama.ts'),
}

export interface Protocol {
  /** Returns what writes each request's body, in pieces. */
  writer(target: Target): (request: ModelRequest) => Buffer[]
  /** Where every request for a reply is posted. */
  endpoint(server: Server): Promise<Endpoint>
  /** Its stream is lines of JSON, and not server-sent events. */
  streamsLines?: true
  /** An answer that is no reply, or an error inside a stream, as the vendor's client would throw it. */
  errorOf(said: { status?: number; text: string; json?: object; headers: Headers }): Error
  /** Returns what takes the events of a reply, one by one. */
  reader(reply: ReplyBuilder): (event: unknown) => void
  /** What the server said, if the error is its answer and not a failure to reach it. */
  answerIn(error: unknown): ErrorAnswer | undefined
  listModels(server: Server, signal: AbortSignal): Promise<string[]>
  longestReply?(model: string): number | undefined
}

export interface Endpoint {
  url: URL
  headers: Record<string, string>
}

export interface Server {
  provider: string
  api: ProtocolName
  /** As it was typed, with or without `/v1`. */
  url: string
  key?: string
  /** It is a built-in provider at the address that it comes with. */
  isOfficial: boolean
}

/** One model on a server, and how it is to be asked. */
export interface Target extends Server, Pick<Task, 'model' | 'effort'> {
  window?: number
  isLlamaCpp?: boolean
  /** The server has said that the model can think. */
  canThink?: boolean
  tariff?: Tariff
  readPicture(hash: string): Buffer
}

export interface ErrorAnswer {
  /** An error inside a stream may have none. */
  status?: number
  message: string
  headers?: Headers
  /** Where the protocol knows better than the status does. */
  nature?: 'passing' | 'permanent' | 'too_long'
  window?: number
}

export const authorOf = ({ provider, api }: Server): string => `${provider}/${api}`

/** Another provider would refuse what this one signed, so it gets only the text and the calls. */
export function blocksFor(server: Server, reply: Extract<Message, { role: 'assistant' }>): ReplyBlock[] {
  if (reply.author === authorOf(server)) return reply.content
  return reply.content.flatMap(({ native: _native, ...block }) => (block.type === 'thinking' ? [] : [block]))
}

export const base64Of = (target: Target, { hash }: Picture): string =>
  target.readPicture(hash).toString('base64')

/** The address without `/v1`, or an endpoint's own path that was pasted with it. */
export const rootOf = ({ url }: Pick<Server, 'url'>): string =>
  url.replace(/\/+$/, '').replace(/(\/v1)?(\/(messages|chat\/completions|responses))?$/, '')
