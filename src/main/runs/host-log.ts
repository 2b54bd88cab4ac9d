// Writes into a run's log the hosts that its sandbox asks for, each once for as long as it is open.
import type { HostAsked } from '../../shared/log/hosts.ts'
import type { Journal, Redactor } from '../engine/ports.ts'

/** Of the allowed, and as many of the refused, so that neither can crowd out the other. */
const MAX_HOSTS = 200

export class HostLog {
  readonly #redactor: Redactor
  readonly #seen = { allowed: new Set<string>(), refused: new Set<string>() }
  /** An MCP server starts before there is a log. */
  readonly #waiting: HostAsked[] = []
  readonly #journal: () => Journal | undefined

  constructor(redactor: Redactor, journal: () => Journal | undefined) {
    this.#redactor = redactor
    this.#journal = journal
  }

  async add(asked: HostAsked): Promise<void> {
    const seen = this.#seen[asked.refused ? 'refused' : 'allowed']
    const key = `${asked.host}:${asked.port}`
    if (!seen.has(key) && seen.size < MAX_HOSTS) {
      const isLast = seen.add(key).size === MAX_HOSTS || undefined
      this.#waiting.push({ ...asked, host: await this.#redactor.redact(asked.host), isLast })
    }
    this.flush()
  }

  /** What the store will not take stays waiting, and so fails every later request too. */
  flush(): void {
    const journal = this.#journal()
    if (!journal || journal.state.ending) return
    for (let next; (next = this.#waiting[0]); this.#waiting.shift())
      journal.record({ type: 'host.asked', ...next })
  }
}
