// One server, from its handshake to its end. Its replies are read leniently: one odd tool must not cost the rest.
import { Client, InsufficientScopeError, ProtocolError, SdkHttpError } from '@modelcontextprotocol/client'
import { z } from 'zod'
import { codeOf, messageOf, Refusal } from '../../shared/text/errors.ts'
import { formatDuration } from '../../shared/text/format.ts'
import { ToolFailure, UnknownOutcome, type RunContext } from '../engine/tool.ts'
import { neverConnected } from '../network/connection.ts'
import { OUTCOME_UNKNOWN, isRefusal } from '../network/send.ts'
import type { Link, OnBreak } from './link.ts'
import { resultSchema, type McpResult } from './results.ts'

const MAX_TOOLS = 500
const MAX_PAGES = 100
/** The longest timer there is. Time is kept here instead, by the run's clock. */
const NO_TIMEOUT = 2 ** 31 - 1

const listedToolSchema = z.object({
  name: z.string(),
  description: z.string().catch(''),
  inputSchema: z.unknown().optional(),
})
export type ListedTool = z.output<typeof listedToolSchema>

const pageSchema = z.object({
  tools: z.array(listedToolSchema.nullable().catch(null)),
  nextCursor: z.string().nullish(),
})

/** Its message completes "The server …". */
class Breakdown extends Error {}

function causeOf(error: unknown): string {
  if (error instanceof Breakdown) return error.message
  const cause =
    error instanceof Error && error.cause ? ` (${codeOf(error.cause) ?? messageOf(error.cause)})` : ''
  return `failed: ${messageOf(error).toWellFormed().replace(/\.$/, '')}${cause}`
}

/** What a proxy answers when the server behind it closed the connection, or took too long. */
const NO_ANSWER_BEHIND = new Set([-32_000, -32_001])

/** Whether a call that failed so may have taken effect: it has, unless it never left or was turned down. */
function leavesDoubt(error: unknown): boolean {
  if (error instanceof ProtocolError) return NO_ANSWER_BEHIND.has(error.code)
  if (error instanceof SdkHttpError) return !isRefusal(error.status)
  return !(error instanceof InsufficientScopeError || neverConnected(error))
}

export class Session {
  readonly name: string
  readonly #client = new Client({ name: 'nightdesk', version: '1' })
  readonly #underWay = new Set<AbortController>()
  #link: Link | undefined
  #death: string | undefined

  constructor(name: string) {
    this.name = name
  }

  get beyondSandbox(): string | undefined {
    return this.#link?.beyondSandbox
  }

  /** Resolves with the server's tools. */
  async start(open: (onBreak: OnBreak) => Promise<Link>, timeMs: number): Promise<ListedTool[]> {
    const late = () => this.#break(`did not answer within ${formatDuration(timeMs)}`, { forGood: true })
    const timer = setTimeout(late, timeMs)
    try {
      const link = await open(this.#break)
      this.#link = link
      return await this.#attempt(new AbortController(), async (signal) => {
        await this.#client.connect(link.transport, { timeout: NO_TIMEOUT })
        return this.#listTools(signal)
      })
    } catch (error) {
      const cause = error instanceof Refusal ? error.message.replace(/\.$/, '') : `it ${causeOf(error)}`
      throw new Refusal(`The MCP server ${this.name} did not start: ${cause}.${this.#lastWords()}`, {
        cause: error,
      })
    } finally {
      clearTimeout(timer)
    }
  }

  async call(tool: string, input: Record<string, unknown>, context: RunContext): Promise<McpResult> {
    context.signal.throwIfAborted()
    if (this.#death) {
      throw new ToolFailure(
        `The MCP server ${this.name} ${this.#death} earlier, so its tools no longer work.`,
      )
    }
    const call = new AbortController()
    const stop = () => call.abort(new Breakdown('had not answered when the run ended'))
    context.signal.addEventListener('abort', stop)
    const cancelTimer = context.clock.after(context.toolTimeMs, () =>
      call.abort(new Breakdown(`did not answer within ${formatDuration(context.toolTimeMs)}`)),
    )
    try {
      const request = { method: 'tools/call', params: { name: tool, arguments: input } }
      return await this.#attempt(call, (signal) =>
        this.#client.request(request, resultSchema, { signal, timeout: NO_TIMEOUT }),
      )
    } catch (error) {
      const failed = `The MCP server ${this.name} ${causeOf(error)}.`
      if (!leavesDoubt(error)) throw new ToolFailure(failed, { cause: error })
      throw new UnknownOutcome(`${failed} ${OUTCOME_UNKNOWN}${this.#lastWords()}`, { cause: error })
    } finally {
      cancelTimer()
      context.signal.removeEventListener('abort', stop)
    }
  }

  async close(): Promise<void> {
    this.#break('was closed', { forGood: true })
    await this.#link?.close()
  }

  #lastWords(): string {
    return this.#link?.lastWords?.() ?? ''
  }

  readonly #break: OnBreak = (why, { forGood }) => {
    if (forGood) this.#death ??= why
    for (const call of this.#underWay) call.abort(new Breakdown(why))
  }

  /** Ends with the reason of an abort at once, whatever the client is waiting for. */
  async #attempt<Value>(
    call: AbortController,
    work: (signal: AbortSignal) => Promise<Value>,
  ): Promise<Value> {
    if (this.#death) throw new Breakdown(this.#death)
    const { signal } = call
    const aborted = new Promise<never>((_resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason))
    })
    this.#underWay.add(call)
    try {
      return await Promise.race([aborted, work(signal)])
    } finally {
      this.#underWay.delete(call)
    }
  }

  async #listTools(signal: AbortSignal): Promise<ListedTool[]> {
    if (!this.#client.getServerCapabilities()?.tools) return []
    const tools = new Map<string, ListedTool>()
    let cursor: string | null | undefined
    for (let pages = 0; pages < MAX_PAGES; pages += 1) {
      const request = { method: 'tools/list', params: cursor ? { cursor } : {} }
      const page = await this.#client.request(request, pageSchema, { signal, timeout: NO_TIMEOUT })
      for (const tool of page.tools) if (tool && !tools.has(tool.name)) tools.set(tool.name, tool)
      if (tools.size > MAX_TOOLS) throw new Breakdown(`lists more than ${MAX_TOOLS} tools`)
      cursor = page.nextCursor
      if (!cursor) return [...tools.values()]
    }
    throw new Breakdown(`lists more than ${MAX_PAGES} pages of tools`)
  }
}
