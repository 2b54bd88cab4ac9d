// Notices a full window on a server that does not say so: one cuts the request to fit and answers anyway,
// another reports the end of its window as the reply's own limit.
import { type Message, inputTokensOf, resultsOf, textOf } from '../../shared/log/messages.ts'
import type { ModelRequest, Reply } from '../engine/model.ts'

/** No server has a smaller window, so a request under this was not cut. */
const SMALLEST_WINDOW = 2048
/** How far a server may stop from a limit that it has reached. */
const SLACK = 16
const FILLED = "The reply filled the model's window."
/** Stands for the reply before a conversation's first. */
const NO_STEP = {}

/** What is known of a conversation up to and including a message. */
interface Measure {
  first?: Message
  index: number
  /** It cannot come to fewer tokens than this. */
  floor: number
  reported: number
  /** The output of replies that had thinking, which a server may leave out of later requests. */
  thought: number
}

/** Every tokenizer spends at least one token on a word. */
const wordsIn = (text: string): number => text.match(/[A-Za-z\d]{3,}/g)?.length ?? 0

/** Replies are not counted, since chat templates leave out parts of them. */
const floorOf = ({ role, content }: Message): number =>
  role === 'user'
    ? wordsIn(textOf([...content, ...resultsOf(content).flatMap((result) => result.content)]))
    : 0

/** Returns what looks at each reply of one model, and marks one that met the window. */
export function fullWindowWatcher(window?: number): (request: ModelRequest, reply: Reply) => Reply {
  const measures = new WeakMap<Message, Measure>()
  /** Where a reply last stopped before its limit, by the reply before it. */
  const cuts = new WeakMap<object, { input: number; total: number }>()

  function latestOf(messages: readonly Message[]): Measure | undefined {
    for (let index = messages.length - 1; index >= 0; index--) {
      const message = messages[index]
      const measure = message && measures.get(message)
      if (measure?.index === index && measure.first === messages[0]) return measure
    }
    return undefined
  }

  return ({ messages, maxTokens }, reply) => {
    const { usage, stop } = reply
    const last = messages.at(-1)
    if (!usage || !last) return reply
    const input = inputTokensOf(usage)
    const total = input + usage.output
    const full = (stopDetail: string, tokens?: number): Reply => ({
      ...reply,
      stop: 'window_full',
      stopDetail,
      window: tokens,
    })

    const earlier = latestOf(messages) ?? { index: -1, floor: 0, reported: 0, thought: 0 }
    const floor = messages
      .slice(earlier.index + 1)
      .reduce((sum, message) => sum + floorOf(message), earlier.floor)
    if (floor > SMALLEST_WINDOW && input > SMALLEST_WINDOW / 2 && input + SLACK < floor)
      return full(
        'The server cut the request to fit its window.',
        Math.max(input, earlier.reported, SMALLEST_WINDOW),
      )

    const hasThinking = reply.content.some(({ type }) => type === 'thinking')
    measures.set(last, {
      first: messages[0],
      index: messages.length - 1,
      floor: Math.max(floor, input - earlier.thought),
      reported: input,
      thought: earlier.thought + (hasThinking ? usage.output : 0),
    })

    const step = messages.at(-2) ?? NO_STEP
    const before = cuts.get(step)
    if (stop !== 'cut_off' || usage.output + SLACK >= maxTokens) return reply
    cuts.set(step, { input, total })
    if (window && total + SLACK >= window) return full(FILLED)
    // One early end proves nothing. Two at the same total, from different starts, show where the window ends.
    if (before && before.input !== input && Math.abs(before.total - total) <= 2) return full(FILLED, total)
    return before && step !== NO_STEP ? full(FILLED) : reply
  }
}
