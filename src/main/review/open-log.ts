// Someone's log is replayed here first, so that the page is given only events that it can take.
import { createHash } from 'node:crypto'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import type { RunEvent } from '../../shared/log/events.ts'
import { clip, formatDuration } from '../../shared/text/format.ts'
import { applyEvent, replay } from '../../shared/log/reducer.ts'
import { SAVED_PREFIX, type SavedLog } from '../../shared/api/review.ts'
import type { RunState } from '../../shared/log/state.ts'
import { cardOf } from '../../shared/views/summary.ts'
import { SECOND } from '../../shared/text/units.ts'
import type { Store } from '../store/store.ts'
import { verifySaved } from './verify.ts'
import { within } from '../workspace/time-limit.ts'
import { savedEventsIn } from './saved-log.ts'
import { type Readable, parseLog } from './parse-log.ts'

const MAX_PARSING_MS = 15 * SECOND
const MAX_REPLAY_MS = 3 * SECOND

export interface OpenedLog {
  about: SavedLog
  events: RunEvent[]
  bytes: number
}

/** The log's own `renamed_to`, for one, may backtrack for ever. */
function inTime<Value>(timeout: number, doing: string, work: () => Value): Value {
  return within(timeout, work, () => {
    throw new Refusal(
      `This log takes more than ${formatDuration(timeout)} to ${doing}, so it is not opened. \`nightdesk verify\` can still check its chain.`,
    )
  })
}

function checkStep({ steps: { length } }: RunState, event: RunEvent): void {
  if (!('step' in event)) return
  const { step, type } = event
  const isInOrder = type === 'reply.received' ? step === length + 1 : step >= 1 && step <= length
  if (!isInOrder || !Number.isInteger(step)) throw new Error(`Step ${step} is out of order`)
}

function replayable({ events, problem }: Readable): Readable & { state: RunState } {
  const state = replay(events, 1)
  for (const event of events.slice(1)) {
    try {
      checkStep(state, event)
      applyEvent(state, event)
    } catch (error) {
      const kept = events.slice(0, event.seq - 1)
      const fault = `does not follow from those before it (${clip(messageOf(error), 200)})`
      // The event may have been half applied.
      return { events: kept, problem: fault, state: replay(kept) }
    }
  }
  return { events, problem, state }
}

/** Nothing in it may name a run or an approval of this machine's, which a button could then act on. */
function disown(events: RunEvent[], run: string): void {
  for (const event of events) {
    if ('run' in event) event.run = run
    if ('id' in event) event.id = `${SAVED_PREFIX}${event.id}`
  }
}

export function openLog(store: Store, name: string, bytes: Buffer): OpenedLog {
  const run = `${SAVED_PREFIX}${createHash('sha256').update(bytes).digest('hex').slice(0, 16)}`
  const lines = savedEventsIn(bytes)
  const parsed = inTime(MAX_PARSING_MS, 'read', () => parseLog(lines))
  if (parsed.events[0]?.type !== 'run.started') {
    const fault = parsed.events.length > 0 ? 'is not the start of a run' : (parsed.problem ?? 'is missing')
    throw new Refusal(`${name} is not a log from \`nightdesk log\`: its first line ${fault}.`)
  }
  disown(parsed.events, run)
  const { events, problem, card } = inTime(MAX_REPLAY_MS, 'replay', () => {
    const replayed = replayable(parsed)
    return { ...replayed, card: cardOf(replayed.state) }
  })
  const chain = verifySaved(lines, store)
  const warnings = [
    ...(problem ? [`Event ${events.length + 1} ${problem}, so the replay stops before it.`] : []),
    ...chain.warnings,
  ]
  const about = { run, name, chain, shown: events.length, warnings }
  return {
    about: { ...about, card: { ...card, dismissed: false, seenFlags: [] } },
    events,
    bytes: bytes.length,
  }
}
