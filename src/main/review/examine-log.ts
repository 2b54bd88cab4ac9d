// Someone's log is replayed here first, so that the page is given only events that it can take.
import { createHash } from 'node:crypto'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import type { RunEvent } from '../../shared/log/events.ts'
import { clip, formatDuration } from '../../shared/text/format.ts'
import { applyEvent, replay } from '../../shared/log/reducer.ts'
import { SAVED_PREFIX } from '../../shared/api/review.ts'
import type { RunState } from '../../shared/log/state.ts'
import { type RunCard, cardOf } from '../../shared/views/summary.ts'
import { measureJson } from '../../shared/text/json-size.ts'
import { SECOND } from '../../shared/text/units.ts'
import type { ExaminedLog } from './log-job.ts'
import { type Readable, excessOf, parseLog } from './parse-log.ts'
import { savedEventsIn } from './saved-log.ts'
import { surveyLog } from './verify.ts'

/**
 * The page will do the same work, and can rest between two events but not within one. A piece is an event, or the
 * summary. It is the processor's time, so that a busy machine refuses nothing more.
 */
const MAX_WORK_MS = { piece: 2 * SECOND, all: 5 * SECOND }

const notOpened = (why: string): Refusal =>
  new Refusal(`${why}, so the log is not opened. \`nightdesk verify\` can still check its chain.`)

function workedMs(): number {
  const { user, system } = process.threadCpuUsage()
  return (user + system) / 1000
}

/** Call what it returns after each piece. */
function workMeter(): (piece: string) => void {
  const began = workedMs()
  let last = began
  const tooSlow = (what: string, ms: number) =>
    notOpened(`${what} takes more than ${formatDuration(ms)} to replay`)
  return (piece) => {
    const now = workedMs()
    if (now - last > MAX_WORK_MS.piece) throw tooSlow(piece, MAX_WORK_MS.piece)
    if (now - began > MAX_WORK_MS.all) throw tooSlow('The run', MAX_WORK_MS.all)
    last = now
  }
}

function checkStep({ steps: { length } }: RunState, event: RunEvent): void {
  if (!('step' in event)) return
  const { step, type } = event
  const isInOrder = type === 'reply.received' ? step === length + 1 : step >= 1 && step <= length
  if (!isInOrder || !Number.isInteger(step)) throw new Error(`Step ${step} is out of order`)
}

function replayable({ events, problem }: Readable): Readable & { card: RunCard } {
  const hasDone = workMeter()
  const state = replay(events, 1)
  hasDone('Event 1')
  for (const event of events.slice(1)) {
    try {
      checkStep(state, event)
      applyEvent(state, event)
    } catch (error) {
      const fault = `does not follow from those before it (${clip(messageOf(error), 200)})`
      // The event may have been half applied.
      return replayable({ events: events.slice(0, event.seq - 1), problem: fault })
    }
    hasDone(`Event ${event.seq}`)
  }
  const card = cardOf(state)
  hasDone('The summary')
  return { events, problem, card }
}

/** Nothing in it may name a run or an approval of this machine's, which a button could then act on. */
function disown(events: RunEvent[], run: string): void {
  for (const event of events) {
    if ('run' in event) event.run = run
    if ('id' in event) event.id = `${SAVED_PREFIX}${event.id}`
  }
}

export function examineLog(name: string, bytes: Buffer): ExaminedLog {
  const run = `${SAVED_PREFIX}${createHash('sha256').update(bytes).digest('hex').slice(0, 16)}`
  const lines = savedEventsIn(bytes)
  const parsed = parseLog(lines)
  if (parsed.events[0]?.type !== 'run.started') {
    const fault = parsed.events.length > 0 ? 'is not the start of a run' : (parsed.problem ?? 'is missing')
    throw new Refusal(`${name} is not a log from \`nightdesk log\`: its first line ${fault}.`)
  }
  disown(parsed.events, run)
  const { events, problem, card } = replayable(parsed)
  const summary = JSON.stringify(card)
  const excess = excessOf({ ...measureJson(summary), characters: summary.length })
  if (excess) throw notOpened(`The summary ${excess}`)
  return {
    card,
    events: events.map((event) => JSON.stringify(event)),
    problem,
    survey: surveyLog(lines),
    bytes: bytes.length,
  }
}
