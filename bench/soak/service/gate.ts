// The one address of the API for every job of the service, which now and then goes away.
import { once } from 'node:events'
import { type IncomingMessage, type ServerResponse, createServer, request } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import type { Job } from '../job.ts'

export type Outage = 'overloaded' | 'cutting connections' | 'refusing connections'

const OVERLOADED = JSON.stringify({
  type: 'error',
  error: { type: 'overloaded_error', message: 'Overloaded' },
})

export class Gate {
  /** By name, which each job's prompt holds. */
  readonly jobs = new Map<string, Job>()
  readonly #server = createServer((...both) => void this.#pass(...both).catch(() => both[1].destroy()))
  #port = 0
  #isOverloaded = false
  #isCutting = false

  get url(): string {
    return `http://127.0.0.1:${this.#port}`
  }

  async open(): Promise<void> {
    await once(this.#server.listen(this.#port, '127.0.0.1').unref(), 'listening')
    this.#port = z.object({ port: z.number() }).parse(this.#server.address()).port
  }

  async suffer(outage: Outage, ms: number): Promise<void> {
    this.#isOverloaded = outage === 'overloaded'
    this.#isCutting = outage === 'cutting connections'
    if (outage === 'refusing connections') this.#server.close().closeAllConnections()
    await sleep(ms)
    this.#isOverloaded = this.#isCutting = false
    if (!this.#server.listening) await this.open()
  }

  async #pass(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await text(incoming)
    const job = this.jobs.get(/job-\d+/.exec(body)?.[0] ?? '')
    if (this.#isCutting) return void response.destroy()
    if (!job) return void response.writeHead(404).end()
    if (this.#isOverloaded) return void response.writeHead(529, { 'retry-after': '1' }).end(OVERLOADED)
    const { url: path, method, headers } = incoming
    const onward = request(job.api.url, { path, method, headers }, (answer) => {
      response.writeHead(answer.statusCode ?? 0, answer.headers).flushHeaders()
      answer.on('error', () => response.destroy()).pipe(response)
    })
    response.on('close', () => onward.destroy())
    onward.on('error', () => response.destroy()).end(body)
  }
}
