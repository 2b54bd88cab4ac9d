// One link to a server, from its handshake to its end. Replies are read leniently: one odd tool must not cost the rest.
import { Client, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/client'
import { z } from 'zod'
import { NO_TIMEOUT } from '../engine/clock.ts'
import { unlessStopped } from '../workspace/pace.ts'
import { Breakdown, OtherVersion, theirVersionsOf, quoted } from './failures.ts'
import type { Link, OnBreak, Way } from './link.ts'
import { resultSchema, type McpResult } from './results.ts'

const MAX_TOOLS = 500
const MAX_PAGES = 100
/** The client keeps this apart from the versions that begin with `initialize`. */
const STATELESS_VERSION = '2026-07-28'
const VERSIONS = [STATELESS_VERSION, ...SUPPORTED_PROTOCOL_VERSIONS]

const listedToolSchema = z.object({
  name: z.string(),
  description: z.string().catch(''),
  inputSchema: z.looseObject({}).catch({}),
})
export type ListedTool = z.output<typeof listedToolSchema>

const pageSchema = z.object({
  tools: z.array(listedToolSchema.nullable().catch(null)),
  nextCursor: z.string().nullish(),
})

/** The newest version with a handshake that both sides speak, if the server's refusal named its own. */
export const sharedVersionOf = (error: unknown): string | undefined =>
  SUPPORTED_PROTOCOL_VERSIONS.find((version) => theirVersionsOf(error)?.includes(version))

export class Connection {
  readonly #way: Way
  readonly #client: Client
  readonly #underWay = new Set<AbortController>()
  link: Link | undefined
  /** Why nothing more can be sent on it. */
  death: string | undefined

  constructor(way: Way) {
    this.#way = way
    this.#client = new Client(
      { name: 'nightdesk', version: '1' },
      {
        versionNegotiation: { mode: way.discovers ? 'auto' : 'legacy' },
        ...(way.version && { supportedProtocolVersions: [way.version] }),
      },
    )
  }

  get instructions(): string {
    return this.#client.getInstructions()?.trim() ?? ''
  }

  get isIdle(): boolean {
    return this.#underWay.size === 0
  }

  async open(signal: AbortSignal): Promise<void> {
    const link = await this.#way.open(this.#break)
    this.link = link
    try {
      await this.#attempt(signal, () => this.#client.connect(link.transport, { timeout: NO_TIMEOUT }))
    } catch (error) {
      const theirs = theirVersionsOf(error)
      if (theirs === undefined || VERSIONS.some((version) => theirs.includes(version))) throw error
      throw new OtherVersion(
        `speaks MCP version ${quoted(theirs)}, and Nightdesk speaks ${VERSIONS.join(', ')}. Update whichever is older`,
      )
    }
  }

  listTools(outer: AbortSignal): Promise<ListedTool[]> {
    return this.#attempt(outer, async (signal) => {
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
    })
  }

  call(
    { name, inputSchema }: ListedTool,
    input: Record<string, unknown>,
    outer: AbortSignal,
  ): Promise<McpResult> {
    const params = { name, arguments: input }
    return this.#attempt(outer, async (signal) => {
      const options = { signal, timeout: NO_TIMEOUT }
      if (this.#client.getProtocolEra() !== 'modern')
        return this.#client.request({ method: 'tools/call', params }, resultSchema, options)
      // This copies arguments into the headers that the schema asks for. Given the definition, it never resends.
      const toolDefinition = { name, inputSchema: { ...inputSchema, type: 'object' as const } }
      return resultSchema.parse(await this.#client.callTool(params, { ...options, toolDefinition }))
    })
  }

  async close(): Promise<void> {
    this.#break('was closed', { forGood: true })
    await this.link?.close()
  }

  readonly #break: OnBreak = (why, { forGood }) => {
    if (forGood) this.death ??= why
    for (const call of this.#underWay) call.abort(new Breakdown(why))
  }

  /** Ends with the reason of an abort at once, whatever the client is waiting for. */
  async #attempt<Value>(outer: AbortSignal, work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    if (this.death) throw new Breakdown(this.death)
    const call = new AbortController()
    const signal = AbortSignal.any([outer, call.signal])
    this.#underWay.add(call)
    try {
      return await unlessStopped(signal, () => work(signal))
    } finally {
      this.#underWay.delete(call)
    }
  }
}
