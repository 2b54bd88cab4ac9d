// What became of a request. An approval is only leave to act, so this follows the call to its end.
import type { Decision, EventOf, RunEvent } from '../log/events.ts'
import { clip } from '../text/format.ts'
import { describeDecision } from './decisions.ts'

export interface Fate {
  /** In a word or two, and then in a sentence. */
  label: string
  text: string
  /**
   * `open`: the run has yet to take it up. `kept`: it will when it is resumed. `running`: the action has begun.
   * `done`: it went as it was decided. `failed`: it was tried. `otherwise`: it came to nothing.
   */
  stage: 'open' | 'kept' | 'running' | 'done' | 'failed' | 'otherwise'
  /** The request that has taken its place. */
  next?: string
}

type Request = EventOf<'approval.requested'>

const otherwise = (label: string, text: string): Fate => ({ label, text, stage: 'otherwise' })

function asDecided({ question }: Request, decision: Decision, stage: Fate['stage'], more = ''): Fate {
  const { approved, by } = decision
  const [yes, no] = question ? ['Answered', 'Declined'] : ['Approved', 'Denied']
  const label = by === 'timeout' ? 'Timed out' : approved ? yes : no
  const said = describeDecision(decision, question)
  return { label, text: more ? `${said.replace(/(?<![.!?])$/, '.')} ${more}` : said, stage }
}

/** `later` is the log after the request. The decision that was `sent` may not have reached it yet. */
export function fateOf(request: Request, later: Iterable<RunEvent>, sent: Decision | undefined): Fate {
  let decision = sent
  let isHeard = false
  let isStarted = false
  let ending: EventOf<'run.ended'> | undefined
  for (const event of later) {
    if (event.type === 'run.ended') ending = event
    if (event.type === 'run.resumed') ending = undefined
    // The new rules judge the call afresh.
    if (event.type === 'task.reloaded' && !isHeard) decision = undefined
    if (!('call' in event) || event.step !== request.step || event.call !== request.call) continue
    if (event.type === 'approval.decided') isHeard = true
    if (event.type === 'call.started') isStarted = true
    if (event.type === 'approval.requested') {
      const why = decision?.approved ? 'what it showed had changed' : 'the task was changed'
      return { ...otherwise('Asked again', `Not done, because ${why}. It has asked again.`), next: event.id }
    }
    if (event.type !== 'call.finished') continue
    if (!decision) return otherwise('Withdrawn', 'The task was changed, and its new rules decided.')
    if (!decision.approved || request.question) return asDecided(request, decision, 'done')
    if (event.outcome === 'ok') return asDecided(request, decision, 'done', 'It was done.')
    const why = clip(event.text, 200)
    if (!isStarted) return otherwise('Not done', `It was approved, and then could not be done: ${why}`)
    const label = event.outcome === 'unknown' ? 'Outcome unknown' : 'Failed'
    return { label, text: `It was approved and tried: ${why}`, stage: 'failed' }
  }

  if (ending && isStarted) return otherwise('Outcome unknown', 'The run ended while it was being done.')
  if (ending && !decision)
    return otherwise('Run ended', `Not ${request.question ? 'answered' : 'done'}. ${ending.detail}`)
  if (!decision) return { label: 'Not decided', text: 'Nobody has decided it.', stage: 'open' }
  if (ending) return asDecided(request, decision, 'kept', 'Nothing happens until the run is resumed.')
  if (isStarted) return asDecided(request, decision, 'running', 'It is being done.')
  return { label: 'Sent', text: 'The run has yet to act on the decision.', stage: 'open' }
}
