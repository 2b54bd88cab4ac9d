// Gives a run a process of its own, which outlives the console, terminal or service that asked for it.
import { fork } from 'node:child_process'
import { on } from 'node:events'
import { closeSync, openSync, readdirSync } from 'node:fs'
import { devNull } from 'node:os'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { z } from 'zod'
import type { Input, Output } from '../../shared/api/api.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { homeFolder } from '../config/home.ts'
import { nodeProgram } from '../service/program.ts'

const WORKER = path.join(import.meta.dirname, `run.worker${path.extname(import.meta.filename)}`)

export const starterSchema = z.enum(['startTask', 'startExample', 'resume', 'fork'])
type Starter = z.output<typeof starterSchema>

/** After an upgrade an old process sends these to a new one, so they may only grow. */
export const orderSchema = z.union([
  z.object({ method: starterSchema, input: z.unknown() }),
  z.object({ method: z.literal('resumeInterrupted'), input: z.object({ run: z.string() }) }),
])
const replySchema = z.union([
  z.object({ failure: z.string(), isRefusal: z.boolean() }),
  z.object({ started: z.looseObject({ run: z.string() }) }),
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

/** Answers once the run has started, or throws what the same call would in this process. */
export function startInBackground<M extends Starter>(
  order: { method: M; input: Input<M> },
  options?: Options,
): Promise<Output<M>>
export function startInBackground(order: Order, options?: Options): Promise<{ run: string }>
export async function startInBackground(
  order: Order,
  { home = homeFolder(), node = nodeProgram(), cancelled }: Options = {},
): Promise<{ run: string }> {
  const nothing = openSync(devNull, 'r')
  const child = fork(WORKER, {
    execPath: node,
    execArgv: [],
    env: { ...process.env, NIGHTDESK_HOME: home, ELECTRON_RUN_AS_NODE: process.versions.electron && '1' },
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc', ...coverDescriptors(nothing)],
  })
  closeSync(nothing)
  const complaints = child.stderr ? text(child.stderr).catch(() => '') : ''
  void cancelled?.then(() => child.connected && child.kill('SIGINT'))
  try {
    const replies = on(child, 'message', { close: ['disconnect'] })
    // A send fails only if the process has died, which is reported below.
    child.send(order, () => undefined)
    for await (const [message] of replies) {
      const reply = replySchema.parse(message)
      if ('started' in reply) return reply.started
      throw new (reply.isRefusal ? Refusal : Error)(reply.failure)
    }
    const [cause = ''] = /^\w*Error\b.*/m.exec(await complaints) ?? []
    throw new Error(`The run's process ended before the run began. ${clip(cause, 500)}`.trim())
  } finally {
    if (child.connected) child.disconnect()
    child.stderr?.destroy()
    child.unref()
  }
}
