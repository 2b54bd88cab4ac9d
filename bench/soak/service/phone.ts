// A real ntfy server, and a phone that decides each request once and keeps pressing buttons that are spent.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { until } from '../../support/console.ts'
import { Dice } from '../dice.ts'
import type { Night } from '../night.ts'

const LOOK_MS = 200
/** Long enough for a replay to be heard, and to show in the log as a decision that came too early. */
const HESITATION_MS = 700
const APPROVE_PERCENT = 70

const buttonSchema = z.object({ label: z.string(), url: z.string(), body: z.string() })
const pageSchema = z.object({
  id: z.string(),
  message: z.string(),
  actions: z.array(buttonSchema).default([]),
})
type Button = z.output<typeof buttonSchema>

/** The vendor's address that a request is about, which no other request has. */
export const subjectOf = (text: string): string | undefined => /http:\S+\/mark-\d+/.exec(text)?.[0]

/** It serves until the soak exits. */
export async function startNtfy(night: Night): Promise<string> {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const address = `127.0.0.1:${z.object({ port: z.number() }).parse(probe.address()).port}`
  await once(probe.close(), 'close')
  const url = `http://${address}`
  // Not on the night's disk, which is filled, and on which no process may be left.
  const folder = mkdtempSync(path.join(tmpdir(), 'nightdesk-ntfy-'))
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
  const args = [
    '--listen-http',
    address,
    '--base-url',
    url,
    '--visitor-request-limit-exempt-hosts',
    '127.0.0.1',
    // Without a file, ntfy answers 500 to a message that comes while a topic is being read.
    '--cache-file',
    path.join(folder, 'cache.db'),
  ]
  const server = spawn('ntfy', ['serve', ...args], { env: { PATH: process.env.PATH }, stdio: 'ignore' })
  night.children.add(server)
  await until('ntfy listens', () => fetch(`${url}/v1/health`).catch(() => false))
  return url
}

export class Phone {
  readonly notify: { webhook: string; replies: string }
  /** What the person meant, and when. */
  readonly presses: { subject: string; approved: boolean; at: number }[] = []
  readonly #night: Night
  readonly #dice: Dice
  readonly #spent: Button[] = []

  constructor(night: Night, ntfy: string) {
    this.#night = night
    this.#dice = new Dice(`${night.seed} phone`)
    this.notify = { webhook: `${ntfy}/nights`, replies: `${ntfy}/answers` }
  }

  async attend(isOver: () => boolean): Promise<void> {
    for (let since = 'all'; !isOver(); await sleep(LOOK_MS)) {
      const lines = await (await fetch(`${this.notify.webhook}/json?poll=1&since=${since}`)).text()
      const pages = (lines.match(/.+/g) ?? []).map((line) => pageSchema.parse(JSON.parse(line)))
      since = pages.at(-1)?.id ?? since
      await Promise.all(pages.map(({ message, actions }) => this.#decide(subjectOf(message), actions)))
    }
  }

  async #decide(subject: string | undefined, buttons: Button[]): Promise<void> {
    const [approve, deny] = ['Approve', 'Deny'].map((wanted) => buttons.find(({ label }) => label === wanted))
    if (!subject || !approve || !deny) return
    const anyOld = this.#spent[this.#dice.below(this.#spent.length || 1)]
    for (const old of [...this.#spent.slice(-2), ...(anyOld ? [anyOld] : [])])
      await this.#press(old, 'replies replayed')
    await this.#press({ ...approve, body: approve.body.slice(0, -1) }, 'replies cut short')
    await sleep(HESITATION_MS)
    // The same mind for a request that is paged again.
    const approved = new Dice(`${this.#night.seed} ${subject}`).chance(APPROVE_PERCENT)
    this.presses.push({ subject, approved, at: Date.now() })
    await this.#press(approved ? approve : deny, approved ? 'approvals' : 'denials')
    // ntfy can swap two messages that are milliseconds apart, which no thumb can manage.
    await sleep(HESITATION_MS)
    await this.#press(approved ? deny : approve, 'second thoughts')
    this.#spent.push(approve, deny)
  }

  async #press({ url, body }: Button, what: string): Promise<void> {
    const response = await fetch(url, { method: 'POST', body })
    if (!response.ok) throw new Error(`ntfy answered ${await response.text()}`)
    await response.text()
    this.#night.count(`service: phone: ${what}`)
  }
}
