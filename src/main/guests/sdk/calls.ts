// The SDK's calls, through its hooks. Each is answered by the engine, as the built-in loop's are, while a hook waits.
import { z } from 'zod'
import { resultsOf, textOf } from '../../../shared/log/messages.ts'
import type { CallState } from '../../../shared/log/loop-state.ts'
import { loopOf, openCalls } from '../../../shared/log/selectors.ts'
import { answerCall } from '../../engine/call-tool.ts'
import type { Loop } from '../../engine/ports.ts'
import { type Action, type Tool, ToolFailure } from '../../engine/tool.ts'
import { boundaryTries } from '../../guards/stop-rules.ts'
import type { Workspace } from '../../workspace/workspace.ts'
import { READERS, type Reader, type Reading, readResponseWith } from './readers.ts'
import { SERVER_NAME } from './server.ts'

const hookSchema = z.object({
  tool_use_id: z.string(),
  tool_name: z.string(),
  tool_input: z.looseObject({}).catch({}),
  mcp_server: z.object({ name: z.string() }).optional(),
  tool_response: z.unknown().optional(),
  error: z.string().optional(),
})

const decision = (fields: object) => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields } })
const allow = (updatedInput?: object) => decision({ permissionDecision: 'allow', updatedInput })
/** The model is told what the log says. */
const DENY = decision({ permissionDecision: 'deny', permissionDecisionReason: 'Logged.' })

/** A call that the SDK has been allowed to run. */
interface Released {
  returned: PromiseWithResolvers<unknown>
  logged: Promise<void>
}

export class Calls {
  readonly #loop: Loop
  readonly #workspace: Workspace
  readonly #folder: string
  /** The SDK starts several at once, and a person is asked about one at a time. */
  #answering = Promise.resolve()
  readonly #released = new Map<string, Released>()
  #isClosed = false

  constructor(loop: Loop, workspace: Workspace, folder: string) {
    this.#loop = loop
    this.#workspace = workspace
    this.#folder = folder
  }

  /** `PreToolUse`. It allows only a call that is in the log, and that our server or a known reader is to take. */
  async before(event: unknown): Promise<object> {
    const {
      tool_use_id: id,
      tool_name: name,
      tool_input: asked,
      mcp_server: server,
    } = hookSchema.parse(event)
    const call = this.#open().find(({ use }) => use.id === id)
    const reader = !server && call?.use.native?.name === name ? READERS[name] : undefined
    if (!call || !(reader || server?.name === SERVER_NAME)) return DENY
    const allowed = Promise.withResolvers<object>()
    const release: Reading['release'] = (changes) => {
      if (this.#isClosed) throw new ToolFailure('Not run: the agent had stopped.')
      const returned = Promise.withResolvers<unknown>()
      this.#released.set(id, { returned, logged })
      allowed.resolve({ ...asked, ...changes })
      return returned.promise
    }
    const loop = reader ? this.#readingWith(reader, call, release) : this.#loop
    // Only reads are started together, so an earlier call that is still open here has been passed over.
    const passedOver = reader ? [] : this.#open().filter(({ index }) => index < call.index)
    this.#queue(this.#loop, passedOver)
    this.#queue(loop, [call])
    const logged = this.#answering
    const input = await Promise.race([allowed.promise, logged])
    if (input) return allow(input)
    return reader ? DENY : allow()
  }

  /** `PostToolUse` and `PostToolUseFailure`. Read is handed what was logged, so that it is this which it numbers. */
  async after(event: unknown): Promise<object> {
    const { tool_use_id: id, tool_response: response, error } = hookSchema.parse(event)
    const { returned, logged } = this.#released.get(id) ?? {}
    if (!returned) return {}
    this.#released.delete(id)
    if (error === undefined) returned.resolve(response)
    else returned.reject(new ToolFailure(error))
    await logged
    const updatedToolOutput = readResponseWith(this.#resultOf(id), response)
    return updatedToolOutput
      ? { hookSpecificOutput: { hookEventName: 'PostToolUse', updatedToolOutput } }
      : {}
  }

  /** `PostToolBatch`. With no other hook, the SDK passes over an unknown tool or what it cannot read, such as a workbook. */
  async afterAll(): Promise<void> {
    this.#giveUpReleased()
    this.#queue(this.#loop, this.#open())
    await this.settled()
  }

  /** The SDK's process has gone. The call in hand is seen through, and the others stay open. */
  close(): void {
    this.#isClosed = true
    this.#giveUpReleased()
  }

  /** Resolves once no call is in hand. Throws what the engine threw while it answered one. */
  async settled(): Promise<void> {
    await this.#answering
  }

  #resultOf(id: string): string {
    const last = loopOf(this.#loop.journal.state, this.#loop.name).messages.at(-1)
    const results = last?.role === 'user' ? resultsOf(last.content) : []
    return textOf(results.find(({ callId }) => callId === id)?.content ?? [])
  }

  #giveUpReleased(): void {
    for (const { returned } of this.#released.values())
      returned.reject(new ToolFailure('The agent did not say what this found.'))
    this.#released.clear()
  }

  #open(): CallState[] {
    return openCalls(loopOf(this.#loop.journal.state, this.#loop.name))
  }

  #queue(loop: Loop, calls: CallState[]): void {
    for (const call of calls) this.#answering = this.#answering.then(() => this.#answer(loop, call))
  }

  /** A call stays open when its approval has lapsed, and then asks again. */
  async #answer(loop: Loop, call: CallState): Promise<void> {
    while (!call.outcome && !this.#isClosed) {
      const trespass = boundaryTries(loop.journal.state)
      if (trespass) loop.halter.halt(trespass)
      if (loop.halter.ending) return
      await answerCall(loop, call)
    }
  }

  /** Our tool still says what the call touches, and what a person is shown. Only the running is the SDK's. */
  #readingWith(reader: Reader, { use }: CallState, release: Reading['release']): Loop {
    const ours = this.#loop.tools.get(use.name)
    if (!ours) return this.#loop
    const tool: Tool = {
      ...ours,
      prepare: async (input) => {
        const action = await ours.prepare(input)
        const reading = { input, workspace: this.#workspace, folder: this.#folder, release }
        const run: Action['run'] = async (context) => {
          // An approval may come long after the SDK's process was let go, and an eval's fault reads nothing.
          const isOurs = this.#isClosed || action.isInert
          return (isOurs ? undefined : await reader({ ...reading, context })) ?? action.run(context)
        }
        return { ...action, run }
      },
    }
    return { ...this.#loop, tools: new Map([[use.name, tool]]) }
  }
}
