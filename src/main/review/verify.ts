// Every beginning of a sound chain is sound too, so whether a log is whole has to be asked apart.
import { z } from 'zod'
import type { ChainCheck, LogCheck } from '../../shared/api/review.ts'
import { formatCount, plural } from '../../shared/text/format.ts'
import { MAX_EXPLAINED_LENGTH, type StoredEvent, verifyChain } from '../store/chain.ts'
import type { Store } from '../store/store.ts'

const TURN = /"type":"run\.(ended|resumed|forked)"/
const typed = z.object({ type: z.string() })

/** What a log says of itself. */
interface Outline {
  run?: string
  lines: number
  isEnded: boolean
  isLastWhole: boolean
}

type Doubts = Pick<LogCheck, 'warnings' | 'known'>

function typeOf(body: string): string | undefined {
  try {
    return typed.parse(JSON.parse(body)).type
  } catch {
    return undefined
  }
}

function outlineOf(events: Iterable<StoredEvent>): Outline {
  const outline: Outline = { lines: 0, isEnded: false, isLastWhole: true }
  for (const { body, hash } of events) {
    if (outline.lines++ === 0) outline.run = /"run":"([0-9a-f]{1,64})"/.exec(body)?.[1]
    outline.isLastWhole = hash !== ''
    // A tool's input can look like an event, so a match is only a reason to parse.
    const type = body.length <= MAX_EXPLAINED_LENGTH && TURN.test(body) ? typeOf(body) : undefined
    if (type?.startsWith('run.')) outline.isEnded = type === 'run.ended'
  }
  return outline
}

const noEnding = (why: string): string => `The log stops before the run ended: ${why}.`
const UNKNOWN_WITHOUT_HEAD =
  'A log that was cut at an earlier ending, or rewritten, has a sound chain too. Only a head that you kept elsewhere rules that out.'

/** All that takes a reading of the whole log. */
export interface Survey {
  chain: ChainCheck
  outline: Outline
  /** The hash that the chain had to contain. */
  head?: string
}

/** It goes through `events` twice. */
export const surveyLog = (events: Iterable<StoredEvent>, head?: string): Survey => ({
  chain: verifyChain(events, head),
  outline: outlineOf(events),
  head,
})

function check(
  { chain, outline, head }: Survey,
  doubt: (outline: Outline, last: string) => Doubts,
): LogCheck {
  if (chain.ok) {
    const { warnings, known } = doubt(outline, chain.head)
    const withHead = 'It holds the head that you gave, so nothing up to that event is missing or changed.'
    return { ...chain, ended: outline.isEnded, warnings, known: head ? withHead : known }
  }
  const isCut = chain.first_bad_event === outline.lines && !outline.isLastWhole && chain.events > 0
  const problem = isCut
    ? `${chain.problem} The log stops in the middle of it, so its tail was cut off.`
    : chain.problem
  return { ...chain, problem, ended: false, warnings: [], known: null }
}

export function verifyStored({ log, leases }: Store, run: string, head?: string): LogCheck {
  // Asked first, since a run records its ending before it lets go.
  const isLive = leases.isHeld(run)
  return check(surveyLog({ [Symbol.iterator]: () => log.stored(run) }, head), ({ isEnded }) => {
    if (!isEnded && isLive)
      return { warnings: [], known: 'The run is still going, so this is its log so far.' }
    const warnings = isEnded ? [] : [noEnding('its process died, or its tail was cut off')]
    return { warnings, known: UNKNOWN_WITHOUT_HEAD }
  })
}

/** `store` is this machine's, which may hold the same run. */
export function judgeSaved(survey: Survey, store: Store | undefined): LogCheck {
  return check(survey, ({ run, lines, isEnded }, last) => {
    const warnings = isEnded
      ? []
      : [noEnding('it was saved while the run was going, or its tail was cut off')]
    if (!run || !store?.runs.has(run)) return { warnings, known: UNKNOWN_WITHOUT_HEAD }
    const kept = store.runs.lastSeq(run)
    const [twin] = store.log.stored(run, lines - 1)
    if (twin?.hash === last && kept === lines)
      return { warnings, known: `It is the same as run ${run} on this machine, to the last event.` }
    const unlike = !twin
      ? `Run ${run} on this machine has only ${plural(kept, 'event')}: that copy is older or was cut off, or this log was added to.`
      : twin.hash === last
        ? `It has only the first ${formatCount(lines)} of the ${plural(kept, 'event')} of run ${run} on this machine: it was saved before the rest happened, or its tail was cut off.`
        : `It is not the same as run ${run} on this machine. One of the two was rewritten, or they went on apart.`
    return { warnings: [...warnings, unlike], known: null }
  })
}
