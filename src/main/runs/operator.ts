// The running side of the mailbox: how a loop hears from people in any process, and shows them its drafts.
import { randomBytes } from 'node:crypto'
import type { Draft } from '../../shared/api/review.ts'
import type { Ending } from '../../shared/log/endings.ts'
import { type Decision, draftReplacedBy } from '../../shared/log/events.ts'
import type { Halter } from '../engine/halter.ts'
import type { Operator, Redactor } from '../engine/ports.ts'
import type { StoredJournal } from '../store/journal.ts'
import type { Host } from './host.ts'
import type { Store } from '../store/store.ts'
import { explainStoreFailure, isStoreFailure } from '../store/database.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { traceOf } from '../store/diagnostics.ts'
import pLimit from 'p-limit'

const POLL_MS = 100
/** A draft shows only its end. */
const DRAFT_CHARACTERS = 20_000

export const STOPPED: Ending = { reason: 'stopped', detail: 'A person stopped it.' }

/** A failure that nothing expected, as a run's ending. */
export function errorEnding({ diagnostics }: Store, error: unknown): Ending {
  diagnostics.write(`A run failed: ${traceOf(error)}`)
  const detail = isStoreFailure(error)
    ? `The run could not be recorded any further, because ${explainStoreFailure(error)}`
    : `Nightdesk failed: ${messageOf(error)}`
  return { reason: 'error', detail }
}

export class MailboxOperator implements Operator {
  readonly #host: Host
  readonly #run: string
  readonly #journal: StoredJournal
  readonly #halter: Halter
  readonly #redactor: Redactor
  /** Each loop's draft, and whether it has grown since it was last shown. */
  readonly #drafts = new Map<string, { draft: Draft; isNew: boolean }>()
  readonly #waiting = new Map<string, (decision: Decision | undefined) => void>()
  readonly #inTurn = pLimit(1)
  readonly #interval = setInterval(() => void this.#guarded(() => this.#poll()), POLL_MS)

  constructor(host: Host, journal: StoredJournal, halter: Halter, redactor: Redactor) {
    this.#redactor = redactor
    this.#host = host
    this.#journal = journal
    this.#run = journal.state.start.run
    this.#halter = halter
    host.reader.working.set(this.#run, journal.state)
    journal.onEvent((event) => {
      const loop = draftReplacedBy(event)
      if (loop !== undefined) this.#drafts.delete(loop)
    })
  }

  collectNotes(): Promise<void> {
    return this.#inTurn(() => this.#obeyCommands())
  }

  /** Ends the log with no note left outside it, where nobody would see that it was never delivered. */
  async recordEnding(ending: Ending): Promise<void> {
    const { mailbox } = this.#host.store
    while (!this.#journal.state.ending) {
      await this.collectNotes()
      this.#journal.recordExclusively(() =>
        mailbox.commands(this.#run).length > 0 ? undefined : { type: 'run.ended', ...ending },
      )
    }
  }

  async #obeyCommands(): Promise<void> {
    const { mailbox } = this.#host.store
    for (const { id, command } of mailbox.commands(this.#run)) {
      if (command.kind === 'stop') {
        this.#halter.halt(STOPPED)
        mailbox.remove(id)
        continue
      }
      const text = await this.#redactor.redact(command.text)
      // The run may by now be another process's, and a resume finds the note.
      if (this.#journal.state.ending) return
      this.#journal.recordExclusively(() => {
        mailbox.remove(id)
        return { type: 'note.added', text }
      })
    }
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

  expire(id: string, why: string): void {
    void this.#guarded(() =>
      this.#host.store.mailbox.decide(this.#run, id, { approved: false, by: 'timeout', why }),
    )
  }

  showDraft(draft: Draft): void {
    this.#drafts.set(draft.loop, { draft, isNew: true })
  }

  close(): void {
    clearInterval(this.#interval)
    this.#drafts.clear()
    this.#host.reader.working.delete(this.#run)
  }

  /** Nothing awaits a timer's work, so its failure has to end the run from here. */
  async #guarded(work: () => unknown): Promise<void> {
    try {
      await work()
    } catch (error) {
      this.#halter.halt(errorEnding(this.#host.store, error))
      this.close()
    }
  }

  async #poll(): Promise<void> {
    const { mailbox } = this.#host.store
    await this.collectNotes()
    if (this.#halter.ending) return
    for (const [id, settle] of this.#waiting) {
      const decision = mailbox.decisionOn(id)
      if (decision) settle(decision)
    }
    for (const entry of this.#drafts.values()) {
      if (!entry.isNew) continue
      entry.isNew = false
      await this.#publish(entry.draft)
    }
  }

  async #publish(draft: Draft): Promise<void> {
    // The last word is held back, since the first half of a secret is not yet known for one.
    const whole = draft.output.slice(
      0,
      Math.max(draft.output.lastIndexOf('\n'), draft.output.lastIndexOf(' ')) + 1,
    )
    const output = whole && (await this.#redactor.redact(whole))
    if (this.#drafts.get(draft.loop)?.draft !== draft) return
    const shown = {
      loop: draft.loop,
      thinking: endOf(draft.thinking),
      text: endOf(draft.text),
      output: endOf(output),
    }
    this.#host.store.mailbox.showDraft(this.#run, shown)
  }
}

const endOf = (text: string): string => text.slice(-DRAFT_CHARACTERS)
