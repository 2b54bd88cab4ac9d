// What a kind of guest is. The driver, the gateway and the checks stand outside it.
import type { Problem } from '../../shared/api/tasks.ts'
import type { Task } from '../../shared/task/task.ts'
import type { Loop } from '../engine/ports.ts'
import type { ToolContext } from '../tools/define-tool.ts'
import type { Upstream } from './desk.ts'

export interface GuestKind {
  /** The task's keys that it could not keep, beside those that no guest can. */
  problems(task: Task): Problem[]
  /** Those that do nothing for it, and promise nothing. */
  unused?(task: Task): Problem[]
  /** It can be given a note while it works. */
  takesNotes: boolean
  /** Throws a Refusal, before anything is copied or spent, if it is not installed or cannot speak to the provider. */
  require?(target: Upstream['target']): void
  /** More real folders for the sandbox to show. */
  read?(task: Task): string[]
  /** Throws a Refusal if it could not be started. With `setsUp`, set-up has yet to install what it may need. */
  open(context: ToolContext & { setsUp?: boolean; upstream: Upstream }): Promise<Guest | SteppedGuest>
}

/** It waits after each step, so the engine's own loop goes round it, with the built-in tools and every guard. */
export type SteppedGuest = Required<Pick<Loop, 'obtainStep'>>

/** It runs its own tools, and all that is known of a call is in the traffic. */
export interface Guest {
  name: string
  /** One life of its process. Once that is gone, resolves with why it failed; nothing is its claim to be done. */
  work(session: Session): Promise<string | undefined>
}

export interface Session {
  /** It has to end when this fires. */
  signal: AbortSignal
  onOutput: (text: string) => void
  /** The gateway's address and the run's token, under the names that the provider's clients read. */
  env: Record<string, string>
  token: string
  /** The job. */
  opening: string
  /** What has come up since the model's last reply: failed checks, notes, a resume. */
  news: string[]
  /** The run has had no reply yet. */
  isFirst: boolean
  /** The main conversation. */
  loop: Loop
}

/** `keys` gives, for each key, something truthy if the task uses it. */
export const unkept = (keys: Record<string, unknown>, why: string): Problem[] =>
  Object.entries(keys).flatMap(([key, isUsed]) => (isUsed ? [{ key, message: why }] : []))
