// The running side of the mailbox: how a loop hears from people in any process, and shows them its drafts.
import { randomBytes } from 'node:crypto'
import type { Draft } from '../../shared/api.ts'
import type { Ending } from '../../shared/endings.ts'
import type { Decision } from '../../shared/events.ts'
import { MAIN_LOOP } from '../../shared/state.ts'
import type { Halter } from '../engine/halter.ts'
import type { Operator } from '../engine/ports.ts'
import type { StoredJournal } from '../store/journal.ts'
import { errorEnding } from './error-ending.ts'
import type { Host } from './host.ts'

const POLL_MS = 100
/** A draft shows only its end. */
const DRAFT_CHARACTERS = 20_000

export const STOPPED: Ending = { reason: 'stopped', detail: 'A person stopped it.' }

export class MailboxOperator implements Operator {
  readonly #host: Host
  readonly #run: string
  readonly #halter: Halter
  readonly #drafts = new Map<string, Draft>()
  readonly #waiting = new Map<string, (decision: Decision | undefined) => void>()
  readonly #interval = setInterval(() => this.#poll(), POLL_MS)

  constructor(host: Host, journal: StoredJournal, halter: Halter) {
    this.#host = host
    this.#run = journal.state.start.run
    this.#halter = halter
    journal.onEvent((event) => {
      if ('cost' in event) this.#drafts.delete(event.loop ?? MAIN_LOOP)
    })
  }

  newApprovalId(): string {
    return `a${randomBytes(4).toString('hex')}`
  }

  awaitDecision(id: string, signal: AbortSignal): Promise<Decision | undefined> {
    return new Promise((resolve) => {
      const settle = (decision?: Decision): void => {
        this.#waiting.delete(id)
        signal.removeEventListener('abort', abandon)
        resolve(decision)
      }
      const abandon = (): void => settle()
      if (signal.aborted) return abandon()
      signal.addEventListener('abort', abandon)
      this.#waiting.set(id, settle)
    })
  }

  showDraft(draft: Draft): void {
    this.#drafts.set(draft.loop, draft)
  }

  close(): void {
    clearInterval(this.#interval)
  }

  #poll(): void {
    const { mailbox } = this.#host.store
    try {
      for (const { id } of mailbox.commands(this.#run)) {
        this.#halter.halt(STOPPED)
        mailbox.remove(id)
      }
      for (const [id, settle] of this.#waiting) {
        const decision = mailbox.decisionOn(id)
        if (decision) settle(decision)
      }
      for (const { loop, thinking, text } of this.#drafts.values()) {
        mailbox.showDraft(this.#run, {
          loop,
          thinking: thinking.slice(-DRAFT_CHARACTERS),
          text: text.slice(-DRAFT_CHARACTERS),
        })
      }
      this.#drafts.clear()
    } catch (error) {
      this.#halter.halt(errorEnding(error))
      this.close()
    }
  }
}
