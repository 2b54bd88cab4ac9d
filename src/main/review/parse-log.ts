// Turns the lines of someone's log into events, as far as they go.
import { z } from 'zod'
import { Refusal } from '../../shared/text/errors.ts'
import { type RunEvent, eventBodySchema } from '../../shared/log/events.ts'
import { MAX_ITEMS } from '../../shared/task/checks.ts'
import { clip, formatCount } from '../../shared/text/format.ts'
import { measureJson } from '../../shared/text/json-size.ts'
import { upgradeEvent } from '../../shared/log/upgrade.ts'
import type { StoredEvent } from '../store/chain.ts'

const MAX_EVENTS = 200_000
const MAX_JSON_VALUES = 5_000_000
const MAX_JSON_DEPTH = 200
/** Whoever is handed an event parses it in one piece. This is room for a change to 70,000 files. */
const MAX_OF_EVENT = { values: 1_000_000, characters: 30_000_000 }
const MAX_CITED_STEPS = 1000

/** The events before the first that cannot be used, and what is wrong with that one. */
export interface Readable {
  events: RunEvent[]
  problem?: string
}

const time = z.number().min(0).max(Date.UTC(9999, 0))
const amount = z.number().min(0).max(Number.MAX_SAFE_INTEGER)
const storedSchema = z.looseObject({ v: z.int().min(1) })
/** Narrower than the events' own schemas, since the page draws and counts with these. */
const figuresSchema = z.object({
  at: time,
  workedMs: time,
  inStep: z.int().min(0).optional(),
  atStep: z.int().min(0).optional(),
  cost: z.record(z.string(), amount).optional(),
  reserved: z.record(z.string(), amount).optional(),
  usage: z.record(z.string(), amount).optional(),
  steps: z.array(z.int().min(0)).max(MAX_CITED_STEPS).optional(),
  items: z.array(z.unknown()).max(MAX_ITEMS).optional(),
})

/** It is numbered by its place, so that what follows a missing line can still be read. */
function eventOf({ body, hash }: StoredEvent, seq: number): RunEvent {
  const stored = storedSchema.parse(JSON.parse(body))
  const json = upgradeEvent(stored)
  const { at, workedMs } = figuresSchema.parse(json)
  return { ...eventBodySchema.parse(json), v: stored.v, seq, at, workedMs, hash }
}

function faultOf(error: unknown): string {
  if (error instanceof Refusal) throw error
  const [issue] = error instanceof z.ZodError ? error.issues : []
  return issue
    ? `is not a valid event (${clip(`${issue.path.join('.')}: ${issue.message}`, 200)})`
    : 'is not JSON'
}

/** What makes one piece of JSON too large, if anything does. */
export function excessOf(size: { values: number; characters: number; depth: number }): string | undefined {
  if (size.depth > MAX_JSON_DEPTH) return `is nested more than ${MAX_JSON_DEPTH} deep`
  if (size.values > MAX_OF_EVENT.values)
    return `has more than ${formatCount(MAX_OF_EVENT.values)} JSON values`
  if (size.characters > MAX_OF_EVENT.characters)
    return `has more than ${formatCount(MAX_OF_EVENT.characters)} characters`
  return undefined
}

export function parseLog(lines: Iterable<StoredEvent>): Readable {
  const events: RunEvent[] = []
  let values = 0
  for (const line of lines) {
    const size = measureJson(line.body)
    values += size.values
    if (events.length === MAX_EVENTS)
      return { events, problem: `is past the limit of ${formatCount(MAX_EVENTS)} events` }
    if (values > MAX_JSON_VALUES)
      return { events, problem: `is past the limit of ${formatCount(MAX_JSON_VALUES)} JSON values` }
    const excess = excessOf({ ...size, characters: line.body.length })
    if (excess) return { events, problem: excess }
    try {
      events.push(eventOf(line, events.length + 1))
    } catch (error) {
      return { events, problem: faultOf(error) }
    }
  }
  return { events }
}
