// One life of the SDK's process, for one conversation. After each step it is held, until the engine
// wants another. It can be ended at any time, since the next one starts from the log.
import { PassThrough } from 'node:stream'
import { z } from 'zod'
import { type Message, type TextBlock, textOf } from '../../../shared/log/messages.ts'
import type { LoopState } from '../../../shared/log/loop-state.ts'
import { loopOf } from '../../../shared/log/selectors.ts'
import { messageOf } from '../../../shared/text/errors.ts'
import { MINUTE, SECOND } from '../../../shared/text/units.ts'
import type { Loop } from '../../engine/ports.ts'
import type { Target } from '../../models/protocol.ts'
import type { Sandbox } from '../../sandbox/types.ts'
import type { Workspace } from '../../workspace/workspace.ts'
import type { Exchange } from '../gateway.ts'
import { Calls } from './calls.ts'
import { type Offer, offerFor } from './mapping.ts'
import { NEVER_MS, optionsFor } from './options.ts'
import type { Sdk, Spawning } from './package.ts'
import { SdkProcess } from './process.ts'
import { SERVER_NAME, serverFor } from './server.ts'
import { beginningOf } from './session.ts'

/** The SDK shows this to the model. */
const PAUSE = 'Only to pass on the latest message. The job goes on.'
/** By then the prompt cache is cold, and the process only holds memory. */
const IDLE_MS = 5 * MINUTE

export interface Setting {
  sdk: Sdk
  program: string
  sandbox: Sandbox
  workspace: Workspace
  target: Target
}

/** What the SDK does next. `held` takes what the model is to be told, and lets it go on. */
type Move = { request: Exchange } | { held: (text: string) => void } | { ended: string }

const turnEndSchema = z.object({
  type: z.literal('result'),
  is_error: z.boolean(),
  result: z.string().optional(),
})

const textsIn = (messages: readonly Message[]): TextBlock[] =>
  messages.flatMap((message) =>
    message.role === 'user' ? message.content.filter((block) => block.type === 'text') : [],
  )

export class Agent {
  readonly offer: Offer
  readonly #conversation: LoopState
  /** A summary or dropped pictures put a new list in this one's place. */
  readonly #messages: readonly Message[]
  readonly #told: WeakSet<TextBlock>
  readonly #calls: Calls
  readonly #ended = Promise.withResolvers<Move>()
  #next = Promise.withResolvers<Move>()
  #release: ((text: string) => void) | undefined
  #process: SdkProcess | undefined
  #heldBack = ''
  #isEnded = false

  constructor(setting: Setting, loop: Loop, env: Record<string, string>) {
    const { start } = loop.journal.state
    this.offer = offerFor(start.task, loop.tools)
    this.#conversation = loopOf(loop.journal.state, loop.name)
    this.#messages = this.#conversation.messages
    this.#told = new WeakSet(textsIn(this.#messages))
    // Hundreds of items may wait for a person at once, so theirs are let go without delay.
    const whileWaiting: Loop['whileWaiting'] = (wait) =>
      loop.whileWaiting(wait).finally(loop.clock.after(loop.name ? 0 : IDLE_MS, () => this.end()))
    this.#calls = new Calls({ ...loop, whileWaiting }, setting.workspace, setting.sandbox.folder)
    const end = (): void => this.end()
    loop.halter.signal.addEventListener('abort', end)
    void this.#run(setting, loop, env)
      .then(() => this.#process?.lastErrors ?? '', messageOf)
      .then((why) => {
        loop.halter.signal.removeEventListener('abort', end)
        return this.end(this.#process?.fault ?? why)
      })
  }

  /** What has been logged for the model since the SDK was last told anything. */
  get untold(): TextBlock[] {
    return textsIn(this.#messages).filter((block) => !this.#told.has(block))
  }

  /** False if it cannot be brought up to the log, so that a new one has to start. */
  goOn(): boolean {
    const { untold } = this
    const text = textOf(untold)
    const isCurrent = this.#messages === this.#conversation.messages
    if (!this.#release || this.#isEnded || !isCurrent) return false
    for (const block of untold) this.#told.add(block)
    this.#release(text)
    this.#release = undefined
    return true
  }

  take(request: Exchange): void {
    if (!this.#isEnded) this.#next.resolve({ request })
  }

  /** Its next request, or why there is none. */
  async request(): Promise<Exchange | string> {
    const move = await this.#move()
    if ('request' in move) return move.request
    return 'ended' in move ? move.ended : 'It stopped without asking the model.'
  }

  /** Resolves once it has done with the reply. A call that it has left open is then the engine's. */
  async finishStep(): Promise<void> {
    const move = await this.#move()
    if ('held' in move) this.#release = move.held
    else this.end()
    await this.#calls.settled()
  }

  end(why = ''): void {
    this.#isEnded = true
    this.#calls.close()
    this.#process?.kill()
    this.#ended.resolve({ ended: why })
  }

  async #move(): Promise<Move> {
    const next = this.#next
    void this.#ended.promise.then(next.resolve)
    const move = await next.promise
    this.#next = Promise.withResolvers()
    return move
  }

  #hold(): Promise<string> {
    return new Promise((held) => this.#next.resolve({ held }))
  }

  #hooks(): Record<string, (event: unknown) => Promise<object>> {
    const calls = this.#calls
    return {
      PreToolUse: (event) => calls.before(event),
      PostToolUse: (event) => calls.after(event),
      PostToolUseFailure: (event) => calls.after(event),
      PostToolBatch: async () => {
        await calls.afterAll()
        const text = await this.#hold()
        // What a hook says would reach the model as a system message, so the turn is ended for one of the user's.
        this.#heldBack = text
        return text ? { continue: false, stopReason: PAUSE } : {}
      },
    }
  }

  async #run(setting: Setting, loop: Loop, env: Record<string, string>): Promise<void> {
    const { sdk, program, sandbox, target } = setting
    const { start } = loop.journal.state
    const { folder } = sandbox
    const { history, prompt } = beginningOf(this.#messages, folder, target)
    // After a hook that fails, nothing more of this process is sent on.
    const failed = (error: unknown): never => {
      this.end(messageOf(error))
      throw error
    }
    const hooks = Object.entries(this.#hooks()).map(([name, hook]): [string, object] => [
      name,
      [
        {
          hooks: [(event: unknown) => hook(event).catch(failed)],
          timeout: NEVER_MS / SECOND,
          onFailure: 'block',
        },
      ],
    ])
    const options = {
      ...optionsFor(start, this.offer, env),
      cwd: folder,
      pathToClaudeCodeExecutable: program,
      hooks: Object.fromEntries(hooks),
      mcpServers: { [SERVER_NAME]: serverFor(sdk, loop.tools.values()) },
      spawnClaudeCodeProcess: (spawning: Spawning) => {
        this.#process = new SdkProcess(sandbox, spawning, history)
        if (this.#isEnded) this.#process.kill()
        return this.#process
      },
    }
    const input = new PassThrough({ objectMode: true })
    const say = (content: string): void =>
      void input.write({ type: 'user', message: { role: 'user', content }, parent_tool_use_id: null })
    say(prompt)
    try {
      // All else that it reports has come through the gateway or a hook already.
      for await (const message of sdk.query({ prompt: input, options })) {
        const turn = turnEndSchema.safeParse(message).data
        if (!turn) continue
        if (turn.is_error) this.end(turn.result)
        else if (this.#heldBack) say(this.#heldBack)
        else void this.#hold().then(say)
        this.#heldBack = ''
      }
    } finally {
      input.end()
    }
    await this.#process?.exited
  }
}
