// Starts runs in a process apart, which outlives the console, terminal or service that asked for them.
import { type ChildProcess, fork } from 'node:child_process'
import { closeSync, openSync, readdirSync } from 'node:fs'
import { devNull } from 'node:os'
import { text } from 'node:stream/consumers'
import { z } from 'zod'
import type { Input, Output } from '../../shared/api/api.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { homeFolder } from '../config/home.ts'
import { nodeProgram } from '../service/program.ts'
import { workerBeside } from '../package-paths.ts'

const WORKER = workerBeside(import.meta.filename, 'run')

export const starterSchema = z.enum(['startTask', 'startExample', 'resume', 'fork'])
type Starter = z.output<typeof starterSchema>

/** After an upgrade an old process sends these to a new one, so they may only grow. */
const orderSchema = z.union([
  z.object({ method: starterSchema, input: z.unknown() }),
  z.object({ method: z.literal('resumeInterrupted'), input: z.object({ run: z.string() }) }),
])
export const requestSchema = z.object({ id: z.number(), order: orderSchema })
const replySchema = z.union([
  z.object({ id: z.number(), failure: z.string(), isRefusal: z.boolean(), command: z.string().optional() }),
  z.object({ id: z.number(), started: z.looseObject({ run: z.string() }) }),
  // Its last run has ended, and it has not taken any order that is still unanswered.
  z.object({ isClosed: z.literal(true) }),
])
export type Order = z.output<typeof orderSchema>
export type Reply = z.output<typeof replySchema>

interface Options {
  home?: string
  node?: string
  /** Stops the run if it has not been answered for yet. */
  cancelled?: Promise<void>
}

/** On Linux a child inherits Chromium's sockets, and would keep its helpers alive. So each gets `nothing` in its place. */
function coverDescriptors(nothing: number): number[] {
  if (!process.versions.electron || process.platform !== 'linux') return []
  return Array.from({ length: Math.max(...readdirSync('/proc/self/fd').map(Number)) }, () => nothing)
}

class RunProcess {
  readonly child: ChildProcess
  readonly #waiting = new Map<number, PromiseWithResolvers<Reply>>()
  #lastId = 0

  constructor({ home = homeFolder(), node = nodeProgram() }: Options) {
    const nothing = openSync(devNull, 'r')
    this.child = fork(WORKER, {
      execPath: node,
      execArgv: [],
      env: { ...process.env, NIGHTDESK_HOME: home, ELECTRON_RUN_AS_NODE: process.versions.electron && '1' },
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc', ...coverDescriptors(nothing)],
    })
    closeSync(nothing)
    const complaints = this.child.stderr ? text(this.child.stderr).catch(() => '') : Promise.resolve('')
    const fail = (cause = ''): void => {
      const error = new Error(`The run's process ended before the run began. ${clip(cause, 500)}`.trim())
      for (const { reject } of this.#waiting.values()) reject(error)
    }
    this.child
      .on('message', (message) => this.#hear(replySchema.parse(message)))
      .on('error', ({ message }) => fail(message))
      .on('disconnect', () => void complaints.then((all) => fail(/^\w*Error\b.*/m.exec(all)?.[0])))
  }

  #hear(reply: Reply): void {
    if ('id' in reply) return this.#waiting.get(reply.id)?.resolve(reply)
    for (const { resolve } of this.#waiting.values()) resolve(reply)
    this.letGo()
  }

  ask(order: Order): Promise<Reply> {
    const id = ++this.#lastId
    const reply = Promise.withResolvers<Reply>()
    this.#waiting.set(id, reply)
    // A send fails only if the process has gone, which its disconnection reports.
    this.child.send({ id, order }, () => undefined)
    return reply.promise.finally(() => this.#waiting.delete(id))
  }

  letGo(): void {
    if (this.child.connected) this.child.disconnect()
    this.child.stderr?.destroy()
    this.child.unref()
  }
}

/** Runs that are started here and overlap share one process, since each process takes over 100 MB. */
export function openBackground(options: Options = {}) {
  let current: RunProcess | undefined
  void options.cancelled?.then(() => current?.child.connected && current.child.kill('SIGINT'))

  /** Answers once the run has started, or throws what the same call would in this process. */
  async function start(order: Order): Promise<{ run: string }> {
    if (!current?.child.connected) current = new RunProcess(options)
    const reply = await current.ask(order)
    if ('isClosed' in reply) return start(order)
    if ('started' in reply) return reply.started
    throw reply.isRefusal ? new Refusal(reply.failure, reply.command) : new Error(reply.failure)
  }

  return { start, close: () => current?.letGo() }
}

/** One run in a process of its own, which has the variables and the program as they are now. */
export function startInBackground<M extends Starter>(
  order: { method: M; input: Input<M> },
  options?: Options,
): Promise<Output<M>>
export function startInBackground(order: Order, options?: Options): Promise<{ run: string }>
export function startInBackground(order: Order, options?: Options): Promise<{ run: string }> {
  const background = openBackground(options)
  return background.start(order).finally(background.close)
}
