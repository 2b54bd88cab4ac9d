// Keeps watch over the commands in the background: what they touch between snapshots, and when they must stop.
import { messageOf } from '../../shared/text/errors.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { BackgroundGuard } from '../engine/ports.ts'
import type { Permissions } from '../guards/permissions.ts'
import { breachIn } from './breach.ts'
import { Tripwire } from './tripwire.ts'

const MAX_TOUCHED = 100

type Limits = Pick<Permissions, 'isHidden' | 'isReadOnly' | 'isPutBack'>

export class Sentry {
  readonly #limits: Limits
  readonly #touched = new Set<string>()
  /** Set while commands run in the background. */
  #guard: BackgroundGuard | undefined

  constructor(limits: Limits) {
    this.#limits = limits
  }

  /** Returns the function that ends the watch. */
  watch(root: string, guard: BackgroundGuard): () => void {
    this.#guard = guard
    const tripwire = new Tripwire({
      root,
      isCovered: this.#isCovered,
      isPutBack: this.#limits.isPutBack,
      onTouch: (path) => {
        if (this.#touched.size < MAX_TOUCHED) this.#touched.add(path)
        guard.onTouch()
      },
      onFailure: (error) =>
        void guard.halt({ how: `It was stopped, since the folder cannot be watched: ${messageOf(error)}.` }),
    })
    return () => {
      this.#guard = undefined
      tripwire.close()
    }
  }

  takeTouched(): string[] {
    const touched = [...this.#touched]
    this.#touched.clear()
    return touched
  }

  /** Stops the commands if the changes from `known` on call for it, and says whether it did. */
  async haltOnBreach(state: RunState, known: number, offences: string[]): Promise<boolean> {
    const breach = this.#guard && breachIn(state, known, offences, this.#isCovered)
    if (breach) await this.#guard?.halt(breach)
    return breach !== undefined
  }

  readonly #isCovered = (path: string): boolean =>
    this.#limits.isReadOnly(path) || this.#limits.isHidden(path)
}
