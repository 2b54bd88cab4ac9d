// One server for the length of a run: finds the way to it, keeps time, and opens a lost session again.
import { ProtocolError, SdkHttpError } from '@modelcontextprotocol/client'
import { Refusal } from '../../shared/text/errors.ts'
import { formatDuration } from '../../shared/text/format.ts'
import { ToolFailure, UnknownOutcome, type RunContext } from '../engine/tool.ts'
import { OUTCOME_UNKNOWN } from '../network/send.ts'
import { unlessStopped } from '../workspace/pace.ts'
import { Connection, type ListedTool, sharedVersionOf } from './connection.ts'
import { Breakdown, OtherVersion, SessionGone, TurnedDown, failureInWords, leavesDoubt } from './failures.ts'
import type { Way } from './link.ts'
import type { McpResult } from './results.ts'

/** How a server answers a greeting of the wrong transport or version. */
const WRONG_WAY = new Set([400, 404, 405, 406])
const isWrongWay = (error: unknown) =>
  error instanceof ProtocolError || (error instanceof SdkHttpError && WRONG_WAY.has(error.status))

const REOPENED = '[The server had ended its session, so a new one was opened. What the old one held is gone.]'

export interface Plan {
  /** Tried in order, for as long as the server answers that it is the wrong one. */
  ways: Way[]
  /** A program is not started again. */
  reopens: boolean
  startMs: number
  /** A call's own limit, beside the task's. */
  callMs: number
  /** What to try when it does not start, given what it printed. */
  cure?(printed: string): string
}

export class Session {
  readonly name: string
  readonly #plan: Plan
  readonly #closing = new AbortController()
  readonly #connections = new Set<Connection>()
  /** The last one that was tried. */
  #latest: Connection | undefined
  #live: Connection | undefined
  #reopening: Promise<Connection> | undefined
  #isLossUntold = false

  constructor(name: string, plan: Plan) {
    this.name = name
    this.#plan = plan
  }

  get beyondSandbox(): string | undefined {
    return this.#latest?.link?.beyondSandbox
  }

  async start(): Promise<{ tools: ListedTool[]; instructions: string }> {
    try {
      return await this.#inStartTime(async (signal) => {
        const connection = await this.#connect(signal)
        return { tools: await connection.listTools(signal), instructions: connection.instructions }
      })
    } catch (error) {
      const cause =
        error instanceof Refusal ? error.message.replace(/\.$/, '') : `it ${failureInWords(error)}`
      const printed = this.#lastWords()
      const hasSpoken =
        this.#live !== undefined || error instanceof ProtocolError || error instanceof OtherVersion
      const cure = !hasSpoken && !(error instanceof Refusal) && this.#plan.cure?.(printed)
      throw new Refusal(
        `The MCP server ${this.name} did not start: ${cause}.${cure ? ` ${cure}` : ''}${printed}`,
      )
    }
  }

  async call(tool: ListedTool, input: Record<string, unknown>, context: RunContext): Promise<McpResult> {
    context.signal.throwIfAborted()
    const death = this.#live?.death
    if (death && !this.#plan.reopens)
      throw new ToolFailure(`The MCP server ${this.name} ${death} earlier, so its tools no longer work.`)
    const call = new AbortController()
    const stop = () => call.abort(new Breakdown('had not answered when the run ended'))
    context.signal.addEventListener('abort', stop)
    const timeMs = Math.min(context.toolTimeMs, this.#plan.callMs)
    const cancelTimer = context.clock.after(timeMs, () =>
      call.abort(new Breakdown(`did not answer within ${formatDuration(timeMs)}`)),
    )
    const send = () => this.#send(tool, input, call.signal)
    try {
      const result = await send().catch((error: unknown) => {
        if (error instanceof SessionGone) return send()
        throw error
      })
      if (!this.#isLossUntold) return result
      this.#isLossUntold = false
      return { ...result, content: [...result.content, { type: 'text', text: REOPENED }] }
    } catch (error) {
      const failed = `The MCP server ${this.name} ${failureInWords(error)}.`
      if (!leavesDoubt(error)) throw new ToolFailure(failed, { cause: error })
      throw new UnknownOutcome(`${failed} ${OUTCOME_UNKNOWN}${this.#lastWords()}`, { cause: error })
    } finally {
      cancelTimer()
      context.signal.removeEventListener('abort', stop)
    }
  }

  async close(): Promise<void> {
    this.#closing.abort(new Breakdown('was closed'))
    await Promise.all([...this.#connections].map((connection) => connection.close()))
  }

  #lastWords(): string {
    return this.#latest?.link?.lastWords?.() ?? ''
  }

  async #send(tool: ListedTool, input: Record<string, unknown>, signal: AbortSignal): Promise<McpResult> {
    const connection = this.#live && !this.#live.death ? this.#live : await this.#reopened(signal)
    try {
      return await connection.call(tool, input, signal)
    } catch (error) {
      // It stays open for now, since other calls may still get their answers on it.
      if (error instanceof SessionGone && this.#live === connection) this.#live = undefined
      throw error
    }
  }

  /** Calls that find the session gone share one new one. */
  async #reopened(signal: AbortSignal): Promise<Connection> {
    const reopen = async (limit: AbortSignal) => {
      for (const old of this.#connections) if (old.isIdle) await this.#drop(old)
      const connection = await this.#connect(limit)
      this.#isLossUntold = true
      return connection
    }
    try {
      return await unlessStopped(
        signal,
        () => (this.#reopening ??= this.#inStartTime(reopen).finally(() => (this.#reopening = undefined))),
      )
    } catch (error) {
      throw new TurnedDown(`had ended its session, and then ${failureInWords(error)}. The call did not run`)
    }
  }

  async #connect(signal: AbortSignal): Promise<Connection> {
    const refusals: unknown[] = []
    const ways = [...this.#plan.ways]
    for (let way = ways.shift(); way; way = ways.shift()) {
      signal.throwIfAborted()
      const connection = new Connection(way)
      this.#connections.add((this.#latest = connection))
      try {
        await connection.open(signal)
        return (this.#live = connection)
      } catch (error) {
        await this.#drop(connection)
        if (!isWrongWay(error)) throw signal.aborted ? (refusals[0] ?? error) : error
        refusals.push(error)
        const version = sharedVersionOf(error)
        if (version && !way.version && !way.discovers) ways.unshift({ ...way, version })
      }
    }
    throw refusals[0]
  }

  async #drop(connection: Connection): Promise<void> {
    await connection.close()
    this.#connections.delete(connection)
  }

  async #inStartTime<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    const { startMs } = this.#plan
    const late = new AbortController()
    const timer = setTimeout(
      () => late.abort(new Breakdown(`did not answer within ${formatDuration(startMs)}`)),
      startMs,
    )
    try {
      return await work(AbortSignal.any([late.signal, this.#closing.signal]))
    } finally {
      clearTimeout(timer)
    }
  }
}
