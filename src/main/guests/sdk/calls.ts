// The SDK's calls, through its hooks. Each is answered by the engine, as the built-in loop's are, while a hook waits.
import { z } from 'zod'
import { type ResultBlock, picturesOf, resultsOf, textOf } from '../../../shared/log/messages.ts'
import { type CallState, loopOf, openCalls } from '../../../shared/log/state.ts'
import { answerCall } from '../../engine/call-tool.ts'
import type { Loop } from '../../engine/ports.ts'
import { recordCall } from '../../engine/record-call.ts'
import { type Action, type Tool, ToolFailure } from '../../engine/tool.ts'
import { remedyForMissingTool } from '../../guards/remedies.ts'
import { boundaryTries } from '../../guards/stop-rules.ts'
import type { Workspace } from '../../workspace/workspace.ts'
import { READERS, type Reader } from './readers.ts'
import { SERVER_NAME } from './server.ts'

const hookSchema = z.object({
  tool_use_id: z.string(),
  tool_name: z.string(),
  mcp_server: z.object({ name: z.string() }).optional(),
  tool_response: z.unknown().optional(),
  error: z.string().optional(),
})
const batchSchema = z.object({ tool_calls: z.array(hookSchema) })

const decision = (permissionDecision: 'allow' | 'deny', permissionDecisionReason?: string) => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason },
})

/** A call that the SDK has been allowed to run. */
interface Released {
  reader: Reader
  returned: PromiseWithResolvers<unknown>
  logged: Promise<void>
}

export class Calls {
  readonly #loop: Loop
  readonly #workspace: Workspace
  /** The SDK starts several at once, and a person is asked about one at a time. */
  #answering = Promise.resolve()
  readonly #released = new Map<string, Released>()
  #isClosed = false

  constructor(loop: Loop, workspace: Workspace) {
    this.#loop = loop
    this.#workspace = workspace
  }

  /** `PreToolUse`. It allows only a call that is in the log, and that our server or a known reader is to take. */
  async before(event: unknown): Promise<object> {
    const { tool_use_id: id, tool_name: name, mcp_server: server } = hookSchema.parse(event)
    const call = this.#callWith(id)
    const reader = !server && call?.use.native?.name === name ? READERS[name] : undefined
    if (!call || !(reader || server?.name === SERVER_NAME))
      return decision('deny', `Not run: ${name} is not one of this job's tools.`)
    const allowed = Promise.withResolvers<true>()
    const release = (by: Reader): Promise<unknown> => {
      if (this.#isClosed) throw new ToolFailure('Not run: the agent had stopped.')
      const returned = Promise.withResolvers<unknown>()
      this.#released.set(id, { reader: by, returned, logged })
      allowed.resolve(true)
      return returned.promise
    }
    const loop = reader ? this.#readingWith(reader, call, () => release(reader)) : this.#loop
    const logged = (this.#answering = this.#answering.then(() => this.#answer(loop, call)))
    if (await Promise.race([allowed.promise, logged])) return decision('allow')
    if (!call.outcome) return decision('deny', 'Not run: the job has ended.')
    return reader ? decision('deny', textOf(this.resultOf(id).content)) : decision('allow')
  }

  /** `PostToolUse` and `PostToolUseFailure`. The model gets what was logged, redacted and trimmed, and not what was read. */
  async after(event: unknown): Promise<object> {
    const { tool_use_id: id, tool_response: response, error } = hookSchema.parse(event)
    const { reader, returned, logged } = this.#released.get(id) ?? {}
    if (!reader || !returned) return {}
    this.#released.delete(id)
    if (error === undefined) returned.resolve(response)
    else returned.reject(new ToolFailure(error))
    await logged
    const result = this.resultOf(id)
    if (error !== undefined || picturesOf(result).length > 0) return {}
    const updatedToolOutput = reader.responseWith(textOf(result.content), response)
    return { hookSpecificOutput: { hookEventName: 'PostToolUse', updatedToolOutput } }
  }

  /** `PostToolBatch`. The SDK turns away an unknown tool or a bad input by itself, with no other hook. */
  async afterAll(event: unknown): Promise<void> {
    const loop = this.#loop
    this.#giveUpReleased()
    await this.settled()
    for (const { tool_use_id: id, tool_response: said } of batchSchema.parse(event).tool_calls) {
      const call = this.#callWith(id)
      if (!call || this.#isClosed) continue
      const text = typeof said === 'string' ? said : JSON.stringify(said ?? '')
      const remedy = loop.tools.has(call.use.name) ? undefined : remedyForMissingTool(call.use)
      await (this.#answering = recordCall(loop, call, { outcome: 'error', text, remedy }))
    }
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

  resultOf(id: string): ResultBlock {
    const last = loopOf(this.#loop.journal.state, this.#loop.name).messages.at(-1)
    const result = last?.role === 'user' && resultsOf(last.content).find(({ callId }) => callId === id)
    if (!result) throw new Error(`The Claude Agent SDK asked for the result of ${id}, which has none`)
    return result
  }

  #giveUpReleased(): void {
    for (const { returned } of this.#released.values())
      returned.reject(new ToolFailure('The agent did not say what this found.'))
    this.#released.clear()
  }

  #callWith(id: string): CallState | undefined {
    return openCalls(loopOf(this.#loop.journal.state, this.#loop.name)).find(({ use }) => use.id === id)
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
  #readingWith(reader: Reader, { use }: CallState, release: () => Promise<unknown>): Loop {
    const ours = this.#loop.tools.get(use.name)
    if (!ours) return this.#loop
    const tool: Tool = {
      ...ours,
      prepare: async (input) => {
        const action = await ours.prepare(input)
        const workspace = this.#workspace
        // An approval may come long after the SDK's process was let go, and an eval's fault reads nothing.
        const run: Action['run'] = (context) =>
          this.#isClosed || action.isInert
            ? action.run(context)
            : reader.read({ input, workspace, context, release })
        return { ...action, run }
      },
    }
    return { ...this.#loop, tools: new Map([[use.name, tool]]) }
  }
}
