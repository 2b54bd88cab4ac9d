// The commands that outlive their calls, as the log tells of them.
import { clip } from '../text/format.ts'
import type { EventOf } from './events.ts'
import { callOf } from './reduce-calls.ts'
import { raiseFlag } from './marks.ts'
import { outputId } from './selectors.ts'
import type { BackgroundState, RunState } from './state.ts'
import { subjectOf } from './tool-traits.ts'

const TAIL_CHARACTERS = 2000

/** Of the notice that tells the model of ends. Their ids follow, with commas between. */
export const BACKGROUND_TOPIC = 'background '
export const GUEST_ID = 'guest'
export const WENT_WITH_RUN = 'It ended with the run.'

type Event = EventOf<
  'guest.started' | 'background.started' | 'background.printed' | 'background.restarted' | 'background.ended'
>

export function followBackground(state: RunState, event: Event): void {
  const begin = (id: string, command: string, loop?: string): void =>
    void state.background.set(id, {
      id,
      command,
      loop,
      firstChange: state.changes.length,
      printed: [],
      tail: '',
    })
  if (event.type === 'guest.started') return begin(GUEST_ID, event.name)
  if (event.type === 'background.started')
    return begin(outputId(event.step, event.call), subjectOf(callOf(state, event).use), event.loop)
  const one = state.background.get(event.id)
  if (!one) throw new Error(`The log names a background command that never started: ${event.id}`)
  if (event.type === 'background.printed') {
    one.printed.push(event.seq)
    one.tail = (one.tail + event.text).slice(-TAIL_CHARACTERS).toWellFormed()
    return
  }
  if (event.type === 'background.restarted') return void (one.restartedAt = state.changes.length)
  const { how, hasFailed, isKnown, isTrespass } = event
  Object.assign(one, { end: { how, hasFailed }, isTold: isKnown })
  if (!isTrespass) return
  const step = state.steps.length
  if (!state.boundaryTries.includes(step)) state.boundaryTries.push(step)
  raiseFlag(state, 'boundary', step, describeEnd(one))
}

export function noteTold({ background }: RunState, topic: string): void {
  if (!topic.startsWith(BACKGROUND_TOPIC)) return
  for (const id of topic.slice(BACKGROUND_TOPIC.length).split(','))
    Object.assign(background.get(id) ?? {}, { isTold: true })
}

export const describeEnd = ({ id, command, end }: BackgroundState): string =>
  `${clip(command, 120)}${id === GUEST_ID ? '' : ', in the background'}: ${end?.how}`

/** In the spellings that a model uses: `output:3-0`, `3-0`, or the step alone if it started only one. */
export function backgroundCalled({ background }: RunState, given: string): BackgroundState | undefined {
  const [, step, call] = /^\W*(?:output\W*)?(\d+)(?:[-_.:](\d+))?\W*$/i.exec(given) ?? []
  if (call) return background.get(`${step}-${call}`)
  const [only, other] = [...background.values()].filter(({ id }) => id.startsWith(`${step}-`))
  return other ? undefined : only
}
