// hash = SHA-256(previous hash + "\n" + stored JSON), in hex. The first event's previous hash is empty.
// A line of a saved log is the stored JSON with `"hash"` added as its last member. This never changes.
import { createHash } from 'node:crypto'
import { z } from 'zod'
import type { ChainCheck } from '../../shared/api/review.ts'

export interface StoredEvent {
  body: string
  hash: string
}

export function hashOf(previous: string, body: string): string {
  return createHash('sha256').update(`${previous}\n`).update(body).digest('hex')
}

/** JSON with each lone surrogate replaced, since neither SQLite nor the API keeps one. */
export function serialise(value: unknown): string {
  const json = JSON.stringify(value)
  if (!json.includes('\\ud')) return json
  return json.replace(/\\(?:\\|ud[89a-f][0-9a-f]{2})/g, (escape) => (escape.length === 2 ? escape : '\ufffd'))
}

export const lineOf = ({ body, hash }: StoredEvent): string => `${body.slice(0, -1)},"hash":"${hash}"}`

const HASH_MEMBER_LENGTH = ',"hash":""}'.length + 64

export function eventOfLine(line: string): StoredEvent {
  const hash = /^,"hash":"([0-9a-f]{64})"\}$/.exec(line.slice(-HASH_MEMBER_LENGTH))?.[1]
  return hash ? { body: `${line.slice(0, -HASH_MEMBER_LENGTH)}}`, hash } : { body: line, hash: '' }
}

/** A forged line could parse into any amount of memory, so a longer one is not looked into. */
export const MAX_EXPLAINED_LENGTH = 1_000_000

function problemWith({ body, hash }: StoredEvent, place: number): string {
  if (!hash) return 'is not a whole event with a hash'
  if (body.length > MAX_EXPLAINED_LENGTH) return 'does not match its hash'
  try {
    const { seq } = z.object({ seq: z.number() }).parse(JSON.parse(body))
    return seq === place ? 'does not match its hash' : `is missing: event ${seq} stands in its place`
  } catch {
    return 'cannot be read'
  }
}

/** `head` is a hash that the chain must contain: without one, a log cut short still verifies. */
export function verifyChain(events: Iterable<StoredEvent>, head?: string): ChainCheck {
  let previous = ''
  let count = 0
  let hasHead = head === undefined
  for (const event of events) {
    if (event.hash !== hashOf(previous, event.body)) {
      const place = count + 1
      return {
        ok: false,
        events: count,
        first_bad_event: place,
        problem: `Event ${place} ${problemWith(event, place)}.`,
      }
    }
    count += 1
    previous = event.hash
    hasHead ||= event.hash === head
  }
  if (count > 0 && hasHead) return { ok: true, events: count, head: previous }
  const problem =
    count === 0
      ? 'The log has no events.'
      : `The log does not contain ${head}: it was cut short after event ${count}, or rewritten.`
  return { ok: false, events: count, first_bad_event: null, problem }
}
