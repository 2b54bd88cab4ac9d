// The repeat breaker for what answers no call: an agent that writes its actions as text, urges the model on after
// each reply, or starts over. The engine's own breaker counts only calls and their results.
import { hash } from 'node:crypto'
import type { Ending } from '../../shared/log/endings.ts'
import { type ReplyBlock, callsOf, textOf } from '../../shared/log/messages.ts'
import type { LoopState } from '../../shared/log/loop-state.ts'
import { countStep, freshStreaks } from '../../shared/log/streaks.ts'
import { withTraits } from '../../shared/log/tool-traits.ts'
import { fingerprint } from '../guards/fingerprint.ts'
import { breakers } from '../guards/stop-rules.ts'
import type { GuestRequest, Part } from './dialect.ts'

/** These may differ each time and say nothing, as thinking does. */
const IDLE_KEY = /^(cache_control|id|seed|(client_)?metadata|thinking|reasoning.*)$/

function printOf({ value, kind, signature }: Part): string {
  if (signature !== undefined) return ''
  if (kind) return hash('sha1', JSON.stringify(value))
  const text = JSON.stringify(value, (key, inner: unknown) => (IDLE_KEY.test(key) ? undefined : inner))
  return fingerprint({ name: '', result: text.replaceAll('\\n', '\n') })
}

export class Talk {
  #streaks = freshStreaks()

  reset(): void {
    this.#streaks = freshStreaks()
  }

  /** A history that grows only by what it had already is no news, wherever in the request the news would be. */
  count({ parts }: GuestRequest, step: number, content: ReplyBlock[]): void {
    const calls = callsOf(content).map(({ name, input }) => ({ name, input }))
    const use = withTraits({}, { type: 'call', id: '', name: '', input: [textOf(content), calls] })
    const print = fingerprint({ ...use, result: '', usedUp: [...new Set(parts.map(printOf))].toSorted() })
    countStep(this.#streaks, step, [{ step, index: 0, use, started: true, outcome: 'ok', print }])
  }

  ending(conversation: LoopState): Ending | undefined {
    return breakers({ ...conversation, streaks: this.#streaks })
  }
}
