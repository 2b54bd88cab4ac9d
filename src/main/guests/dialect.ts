// A protocol as the gateway hears it from a guest. Only what is known to be priced by the token is let through.
import { z } from 'zod'
import type { Tariff } from '../../shared/log/events.ts'
import type { ProtocolName } from '../../shared/task/providers.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import type { Server } from '../models/protocol.ts'

export type Body = Record<string, unknown>

export interface CallResult {
  id: string
  text: string
  isError?: boolean
}

/** A piece of a request's input. Text costs at most its bytes, and the other kinds cost what their bytes do not tell. */
export interface Part {
  value: unknown
  kind?: 'picture' | 'document'
  /** It stands for thinking that is not shown. */
  signature?: string
}

export interface GuestRequest {
  model: string
  maxTokens?: number
  parts: Part[]
  /** Every one in its history. */
  results: CallResult[]
  hasTools: boolean
  /** The model has spoken in it before. */
  hasHistory: boolean
  /** What the user said last. */
  lastText: string
  /** The server may leave some of it out, and its count then says nothing of the whole. */
  mayBeTrimmed?: boolean
  /** It writes to a cache that costs twice the input. */
  cachesForAnHour?: boolean
}

export interface Dialect {
  api: ProtocolName
  /** Throws a Refusal or a ZodError for what cannot be priced. */
  read(body: Body): GuestRequest
  /** The body as it is sent on: held to `maxTokens`, and sure to be answered with its bill. */
  limited(body: Body, maxTokens: number, server: Server, tariff: Tariff): Body
  /** The end of a reply, without what `limited` asked for and the guest did not. */
  asAsked?(end: Buffer, body: Body): Buffer
  address(server: Server): string
  /** Those of the guest's that are sent on. */
  headers: string[]
  /** The events for the protocol's reader, from one of a stream or from a whole reply. */
  eventsOf(data: unknown, isWhole: boolean): unknown[]
  /** An answer that is no reply, as the protocol's client would throw it. */
  errorOf(status: number, body: Body, headers: Headers): Error
  /** The same for one that comes after a 200. */
  errorWithin(error: Body): Error
}

export const tokenLimit = z.int().positive().nullish()
export const modelName = z.string().min(1).max(200)

export const unpriced = (what: string): Refusal =>
  new Refusal(`The request has ${clip(what, 200)}, whose cost cannot be capped.`)

/** Each field that may be sent: with any value, or with one of those listed. */
export type Fields = Record<string, true | unknown[]>

export const anyValue = (names: string): Fields =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, true]))

/** A field that is not known may be a new way to spend. */
export function requireKnown(body: Body, fields: Fields): void {
  for (const [name, value] of Object.entries(body)) {
    const allowed = Object.hasOwn(fields, name) ? fields[name] : undefined
    if (value === null || allowed === true) continue
    if (!allowed) throw unpriced(`the field ${name}`)
    const given = JSON.stringify(value)
    if (!allowed.some((one) => JSON.stringify(one) === given)) throw unpriced(`${name}: ${given}`)
  }
}

const blockSchema = z.looseObject({ type: z.string(), text: z.string().optional() })
export type Block = z.output<typeof blockSchema>

/** A string is one block of text. */
export const contentSchema = z
  .union([z.string().transform((text): Block[] => [{ type: 'text', text }]), z.array(blockSchema)])
  .nullish()
  .transform((blocks) => blocks ?? [])

export const textIn = (blocks: Block[] = []): string =>
  blocks.map(({ type, text }) => text ?? `[${type}]`).join('\n')

/** The server would fetch any other address, and bill whatever it found. */
export function inline(address: unknown, kind: NonNullable<Part['kind']>): Part {
  if (typeof address === 'string' && address.startsWith('data:')) return { value: address, kind }
  throw unpriced(`a ${kind} that is named by an address or an id`)
}

/** At any depth. */
export function asksForHourCache(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false
  return ('ttl' in value && value.ttl === '1h') || Object.values(value).some(asksForHourCache)
}
