// Decoders are native code or can loop for ever, so they run in a process that can be killed.
// It is kept between files, because starting it costs many times more than a small picture does.
import { fork, type ChildProcess } from 'node:child_process'
import { on } from 'node:events'
import { after } from '../workspace/awake.ts'
import { formatBytes, formatDuration } from '../../shared/text/format.ts'
import { SECOND } from '../../shared/text/units.ts'
import { ToolFailure } from '../engine/tool.ts'
import { unlessStopped } from '../workspace/pace.ts'
import { answerSchema, type Answer } from './messages.ts'
import pLimit from 'p-limit'
import type { z } from 'zod'

const IDLE_MS = 20 * SECOND

export interface Caps {
  timeMs: number
  memoryBytes: number
}

/** `verb` completes "Cannot … a.pdf". A request has the `name` of its file, for that sentence. */
export interface Job<Request = { name: string }, Reply = unknown> {
  verb: string
  request: z.ZodType<Request>
  reply: z.ZodType<Reply>
}

type Given<Request> = Request | (() => Promise<Request>)

/** Does one job at a time, so the memory cap holds however many are asked for. Its worker calls `serve`. */
export class JobProcess<Jobs extends Record<keyof Jobs, Job>> {
  readonly #worker: string
  readonly #jobs: Jobs
  readonly #caps: Caps
  #child: ChildProcess | undefined
  #idle: NodeJS.Timeout | undefined
  readonly #inTurn = pLimit(1)

  constructor(worker: string, jobs: Jobs, caps: Caps) {
    this.#worker = worker
    this.#jobs = jobs
    this.#caps = caps
  }

  /** A function that gives the request is called when its turn comes, so that waiting files hold no memory. */
  run<Name extends keyof Jobs>(
    job: Name,
    given: Given<z.output<Jobs[Name]['request']>>,
    signal?: AbortSignal,
  ): Promise<z.output<Jobs[Name]['reply']>>
  async run(
    job: keyof Jobs,
    given: Given<{ name: string; [key: string]: unknown }>,
    signal = new AbortController().signal,
  ) {
    const turn = () =>
      this.#inTurn(async () => {
        signal.throwIfAborted()
        const request = typeof given === 'function' ? await given() : given
        const answer = await this.#exchange(job, request, signal)
        if ('failure' in answer) throw new ToolFailure(answer.failure)
        return this.#jobs[job].reply.parse(answer.reply)
      })
    return unlessStopped(signal, turn)
  }

  async #exchange(job: keyof Jobs, request: { name: string }, stop: AbortSignal): Promise<Answer> {
    stop.throwIfAborted()
    clearTimeout(this.#idle)
    const child = this.#child?.connected ? this.#child : this.#start()
    const late = new AbortController()
    // The process never keeps the host alive; this timer does, while a file is in hand.
    const cancelTimer = after(this.#caps.timeMs, () => late.abort())
    let cause = `it is damaged, or needs more than ${formatBytes(this.#caps.memoryBytes)} of memory`
    try {
      const replies = on(child, 'message', { signal: AbortSignal.any([stop, late.signal]), close: ['exit'] })
      // A send fails only if the process has died, which its exit reports.
      child.send({ job, request }, () => undefined)
      for await (const [reply] of replies) {
        this.#idle = setTimeout(() => this.#end(), IDLE_MS).unref()
        return answerSchema.parse(reply)
      }
    } catch (error) {
      this.#end()
      stop.throwIfAborted()
      if (!late.signal.aborted) throw error
      cause = `it takes more than ${formatDuration(this.#caps.timeMs)} to decode`
    } finally {
      cancelTimer()
    }
    this.#end()
    return { failure: `Cannot ${this.#jobs[job].verb} ${request.name}: ${cause}.` }
  }

  #start(): ChildProcess {
    const child = fork(this.#worker, [String(this.#caps.memoryBytes)], {
      env: { ELECTRON_RUN_AS_NODE: '1' },
      execArgv: ['--max-semi-space-size=8'],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      // Ctrl-C in a terminal is for the host, and must not look like a damaged file.
      detached: true,
    })
    child.unref()
    child.channel?.unref()
    this.#child = child
    return child
  }

  #end(): void {
    this.#child?.kill('SIGKILL')
    this.#child = undefined
  }
}
