// The tests' strict stand-in for the Messages API, which bills. Tests have no types, so they are given here.
import { z } from 'zod'

export type Call = [tool: string, input: object]

export interface Turn {
  raw: string
  tokens: number
  body: { max_tokens: number; messages: unknown[] }
  /** Of the calls in the reply before. */
  results: { text: string; isError: boolean }[]
}

export interface Reply {
  text?: string
  calls?: Call[]
  outputTokens?: number
  brokenJson?: boolean
  fault?: 'cut' | 'stall' | 'overloaded'
  status?: number
}

export interface StandIn {
  url: string
  usd: number
  tokens: number
  /** Those of `tokens` that were read from the prompt cache. */
  cachedTokens: number
  turns: Turn[]
  summaries: Turn[]
  /** Why it answered 400. */
  rejected: string[]
  close(): void
}

type Script = (turn: Turn) => Reply | Promise<Reply>
type Start = (script: Script, options: { summaries: Script }) => Promise<StandIn>

export const { startApi, PRICE } = z
  .object({
    startApi: z.custom<Start>((value) => typeof value === 'function'),
    PRICE: z.object({
      input: z.number(),
      output: z.number(),
      cache_write: z.number(),
      cache_read: z.number(),
    }),
  })
  .parse(await import(new URL('../../test/support/api.ts', import.meta.url).href))
