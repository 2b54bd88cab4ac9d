// Which of the run's loops a request belongs to. A guest may hold several conversations at once, for a title or a
// subagent, and each gets a loop of its own, so that it has its own reservation, open calls and breakers.
import { MAIN_LOOP, SIDE_LOOP } from '../../shared/log/loop-state.ts'
import { loopOf, openCalls } from '../../shared/log/selectors.ts'
import { clip } from '../../shared/text/format.ts'
import type { Loop } from '../engine/ports.ts'
import { turnsByKey } from '../workspace/turns.ts'
import type { GuestRequest } from './dialect.ts'

const OPENING_CHARACTERS = 2000

export class Conversations {
  readonly #main: Loop
  readonly #inTurn = turnsByKey()

  constructor(main: Loop) {
    this.#main = main
  }

  get all(): Loop[] {
    return [...this.#main.journal.state.loops.keys()].map((name) => this.#named(name))
  }

  /** The requests of one conversation take turns. */
  async within(request: GuestRequest, work: (loop: Loop) => Promise<void>): Promise<void> {
    const { journal, redactor } = this.#main
    const opening = clip(await redactor.redact(request.lastText), OPENING_CHARACTERS)
    const name = this.#continuedBy(request) ?? `${SIDE_LOOP}${journal.state.seq}`
    if (!journal.state.loops.has(name)) journal.record({ type: 'loop.started', loop: name, opening })
    try {
      await this.#inTurn(name, () => work(this.#named(name)))
    } finally {
      if (name !== MAIN_LOOP && !this.#inTurn.isBusy(name) && loopOf(journal.state, name).calls.length === 0)
        journal.record({ type: 'loop.ended', loop: name })
    }
  }

  #named(name: string): Loop {
    return name === MAIN_LOOP ? this.#main : { ...this.#main, name }
  }

  #continuedBy({ results, hasTools, hasHistory }: GuestRequest): string | undefined {
    const { state } = this.#main.journal
    const latest = results.at(-1)?.id
    // Some servers number the calls of every reply from 0.
    const answered = [...state.loops].filter(([, { calls }]) => calls.some(({ use }) => use.id === latest))
    const [name] = answered.findLast(([, loop]) => openCalls(loop).length > 0) ?? answered[0] ?? []
    if (name !== undefined) return name
    const isIdle = !this.#inTurn.isBusy(MAIN_LOOP) && openCalls(loopOf(state)).length === 0
    return isIdle && (hasTools || hasHistory) ? MAIN_LOOP : undefined
  }
}
