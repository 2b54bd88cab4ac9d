import { setTimeout as delay } from 'node:timers/promises'
import type { Transport } from '@modelcontextprotocol/client'
import { JSON_LIMITS } from '../../shared/text/stream-meter.ts'

/** The most that a server may send in answer to one request. */
export const REPLY_LIMITS = { bytes: 16_000_000, messageBytes: 16_000_000, values: JSON_LIMITS.values }

/** An open line to a server. */
export interface Link {
  transport: Transport
  /** Where the server is, as in "runs outside the sandbox". Absent when it is inside. */
  beyondSandbox?: string
  /** What it last printed that was not a message, as lines to put after an error. */
  lastWords?(): string
  /** Never fails, and may be called twice. */
  close(): Promise<void>
}

/** Fails the calls under way. `why` completes "The server …". After `forGood`, no more are sent. */
export type OnBreak = (why: string, options: { forGood: boolean }) => void

/** One way of reaching a server. */
export interface Way {
  open(onBreak: OnBreak): Link | Promise<Link>
  /** It asks for the server's versions, instead of beginning with `initialize`. */
  discovers?: boolean
  /** Offered in `initialize` instead of the newest. */
  version?: string
}

/** Waits until all of `work` has settled, but no longer than `ms`. */
export const waitAtMost = (ms: number, ...work: Promise<unknown>[]) =>
  Promise.race([Promise.allSettled(work), delay(ms, undefined, { ref: false })])
