// Keys in the system's keychain, each under the origin that it was entered for. A native call that waits for a
// password cannot be aborted and keeps its process from exiting, so each is made in a process that can be killed.
import { fork } from 'node:child_process'
import { z } from 'zod'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import { formatDuration } from '../../shared/text/format.ts'
import type { KeychainState } from '../../shared/task/providers.ts'
import { SECOND } from '../../shared/text/units.ts'
import { workerBeside } from '../package-paths.ts'

const WORKER = workerBeside(import.meta.filename, 'keychain')
/** A run may be starting at night, with nobody there to type a password. */
const READ_WAIT_MS = 15 * SECOND
/** A person has just asked for the change, and may be typing the keychain's password. */
const CHANGE_WAIT_MS = 45 * SECOND
const GLANCE = { waitMs: 2 * SECOND, freshMs: 10 * SECOND }

export const requestSchema = z.discriminatedUnion('action', [
  z.object({ action: z.literal('read'), origins: z.array(z.string()) }),
  z.object({ action: z.literal('store'), origin: z.string(), key: z.string() }),
  z.object({ action: z.literal('delete'), origin: z.string() }),
])
export type KeychainRequest = z.output<typeof requestSchema>

const replySchema = z.discriminatedUnion('state', [
  z.object({ state: z.literal('ready'), keys: z.array(z.tuple([z.string(), z.string()])) }),
  z.object({ state: z.enum(['locked', 'absent']), cause: z.string() }),
])
export type KeychainReply = z.output<typeof replySchema>

const REFUSALS = {
  locked: "This machine's keychain is locked, or does not answer. Unlock it, and try again.",
  absent:
    'This machine has no keychain that Nightdesk can use. Give the key in an environment variable instead.',
}

const unanswered = (cause: string): KeychainReply => ({ state: 'locked', cause })

async function ask(request: KeychainRequest, waitMs: number): Promise<KeychainReply> {
  const child = fork(WORKER, {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
  const kill = () => child.kill('SIGKILL')
  let deadline: NodeJS.Timeout | undefined
  process.once('exit', kill)
  try {
    return await new Promise((resolve) => {
      deadline = setTimeout(() => resolve(unanswered(`no answer in ${formatDuration(waitMs)}`)), waitMs)
      child.on('error', (error) => resolve(unanswered(error.message)))
      child.once('close', () => resolve(unanswered('the process that asked it ended early')))
      child.once('message', (reply) => resolve(replySchema.parse(reply)))
      child.send(request)
    })
  } finally {
    clearTimeout(deadline)
    process.off('exit', kill)
    kill()
  }
}

export interface KeychainReading {
  state: KeychainState
  /** By origin; only those that have one. */
  keys: Map<string, string>
}

/** Never throws and never hangs. A locked keychain that can tell that it holds none of these keys is `ready`. */
export async function readKeys(origins: string[], waitMs = READ_WAIT_MS): Promise<KeychainReading> {
  const reply = await ask({ action: 'read', origins }, waitMs).catch((error: unknown) =>
    unanswered(messageOf(error)),
  )
  return { state: reply.state, keys: new Map(reply.state === 'ready' ? reply.keys : []) }
}

/** Asking takes a process, and a form or a list of tasks asks many times over. */
const glances = new Map<string, Promise<boolean | undefined>>()

/** Whether it has a key under this name, as of some seconds ago. Undefined if it did not say at once. */
export function glanceAtKey(origin: string): Promise<boolean | undefined> {
  const known = glances.get(origin)
  if (known) return known
  const answer = readKeys([origin], GLANCE.waitMs).then(({ state, keys }) =>
    state === 'locked' ? undefined : keys.has(origin),
  )
  glances.set(origin, answer)
  setTimeout(() => glances.delete(origin), GLANCE.freshMs).unref()
  return answer
}

async function change(request: KeychainRequest, waitMs: number): Promise<void> {
  const reply = await ask(request, waitMs)
  glances.clear()
  if (reply.state !== 'ready') throw new Refusal(`${REFUSALS[reply.state]} (${reply.cause})`)
}

/** Throws a Refusal that says whether the keychain is locked or absent. */
export function storeKey(origin: string, key: string, waitMs = CHANGE_WAIT_MS): Promise<void> {
  return change({ action: 'store', origin, key }, waitMs)
}

export function deleteKey(origin: string, waitMs = CHANGE_WAIT_MS): Promise<void> {
  return change({ action: 'delete', origin }, waitMs)
}
