// Decoders are native code or can loop for ever, so they run in a process that can be killed.
// It is kept between files, because starting it costs many times more than a small picture does.
import { fork, type ChildProcess } from 'node:child_process'
import { on } from 'node:events'
import { formatBytes, formatDuration } from '../../shared/text/format.ts'
import { SECOND } from '../../shared/text/units.ts'
import { ToolFailure } from '../engine/tool.ts'
import { JOBS, type JobName, type ReplyOf, type RequestOf } from './jobs.ts'
import { MAX_DECODE_MEMORY_BYTES, MAX_DECODE_MS } from './limits.ts'
import { answerSchema, type Answer } from './messages.ts'
import path from 'node:path'
import pLimit from 'p-limit'

const WORKER = path.join(import.meta.dirname, `decoder.worker${path.extname(import.meta.filename)}`)
const IDLE_MS = 20 * SECOND

interface Caps {
  timeMs: number
  memoryBytes: number
}

/** Decodes one file at a time, so the memory cap holds however many are asked for. */
export class Decoder {
  readonly #caps: Caps
  #child: ChildProcess | undefined
  #idle: NodeJS.Timeout | undefined
  readonly #inTurn = pLimit(1)

  constructor(caps: Caps) {
    this.#caps = caps
  }

  /** `load` is called when the file's turn comes, so that waiting files hold no memory. */
  async run<Name extends JobName>(
    job: Name,
    load: () => Promise<RequestOf<Name>>,
    signal = new AbortController().signal,
  ): Promise<ReplyOf<Name>> {
    signal.throwIfAborted()
    const turn = this.#inTurn(async () => {
      signal.throwIfAborted()
      const request = await load()
      const answer = await this.#exchange(job, request, signal)
      if ('failure' in answer) throw new ToolFailure(answer.failure)
      return JOBS[job].reply.parse(answer.reply)
    })
    return new Promise((resolve, reject) => {
      const leave = () => reject(signal.reason)
      signal.addEventListener('abort', leave)
      void turn.then(resolve, reject).finally(() => signal.removeEventListener('abort', leave))
    })
  }

  async #exchange(job: JobName, request: { name: string }, stop: AbortSignal): Promise<Answer> {
    stop.throwIfAborted()
    clearTimeout(this.#idle)
    const child = this.#child?.connected ? this.#child : this.#start()
    const late = new AbortController()
    // The process never keeps the host alive; this timer does, while a file is in hand.
    const timer = setTimeout(() => late.abort(), this.#caps.timeMs)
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
      clearTimeout(timer)
    }
    this.#end()
    return { failure: `Cannot ${JOBS[job].verb} ${request.name}: ${cause}.` }
  }

  #start(): ChildProcess {
    const child = fork(WORKER, [String(this.#caps.memoryBytes)], {
      env: { ELECTRON_RUN_AS_NODE: '1' },
      execArgv: [
        '--max-semi-space-size=8',
        ...(WORKER.endsWith('.ts') ? ['--experimental-strip-types'] : []),
      ],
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

export const decoder = new Decoder({ timeMs: MAX_DECODE_MS, memoryBytes: MAX_DECODE_MEMORY_BYTES })
