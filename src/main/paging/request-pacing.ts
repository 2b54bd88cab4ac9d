// Which of a run's requests is paged when. Each gets its own page at once, until that would flood a phone.
import type { Decision } from '../../shared/log/events.ts'
import { MINUTE } from '../../shared/text/units.ts'

/** How many pages can be unanswered or recent before further requests share one. */
const BURST = 10
const RECENT_MS = 10 * MINUTE
const LONGEST_GAP_MS = 15 * MINUTE

export class RequestPacing {
  /** When each request had its own page. */
  readonly #pagedAt = new Map<string, number>()
  /** Those that the last page counted among the waiting. */
  #counted = new Set<string>()
  #lastAt = -Infinity

  /** The request to page now, or how long until it is worth asking again. Nothing if all have been told of. */
  next(waiting: readonly string[], now: number): string | number | undefined {
    for (const [id, at] of this.#pagedAt)
      if (now - at >= RECENT_MS && !waiting.includes(id)) this.#pagedAt.delete(id)
    const unpaged = waiting.filter((id) => !this.#pagedAt.has(id))
    if (unpaged.length === 0 || this.#pagedAt.size < BURST) return unpaged[0]

    const unanswered = waiting.length - unpaged.length
    const gapMs = Math.min(LONGEST_GAP_MS, MINUTE * 2 ** Math.max(0, unanswered - BURST))
    const isNews = unanswered < BURST || unpaged.some((id) => !this.#counted.has(id))
    const leftMs = this.#lastAt + gapMs - now
    if (!isNews) return undefined
    return leftMs > 0 ? leftMs : unpaged[0]
  }

  paged(id: string, waiting: readonly string[], now: number): void {
    this.#pagedAt.set(id, now)
    this.#counted = new Set(waiting)
    this.#lastAt = now
  }

  /** Whoever answers from the phone wants the next one. */
  decided(id: string, { by }: Decision): void {
    if (by === 'phone') this.#pagedAt.delete(id)
  }
}
