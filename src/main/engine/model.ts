// What the loop needs of a model. Provider formats stay in the protocols.
import type { Tariff } from '../../shared/log/events.ts'
import type { Message, ReplyBlock, ToolDefinition, UsableStop, Usage } from '../../shared/log/messages.ts'

export interface ModelRequest {
  system: string
  tools: ToolDefinition[]
  messages: readonly Message[]
  maxTokens: number
  /** Which of this conversation's replies is wanted, from 1. */
  turn: number
  purpose: 'step' | 'summary' | 'second_read' | 'probe'
}

export interface StreamOptions {
  signal: AbortSignal
  /** Called for everything that arrives but keep-alives; `other` has nothing to show. */
  onDelta(kind: 'thinking' | 'text' | 'other', text: string): void
}

/**
 * `cut_off`: it reached `maxTokens`. `window_full`: the server ran out of room, or cut the request to make some.
 * `malformed`: its calls cannot be run, and another try may do better. `other`: a reason that we do not know.
 */
export type Stop = UsableStop | 'cut_off' | 'window_full' | 'refused' | 'malformed' | 'other'

export interface Reply {
  kind: 'reply'
  content: ReplyBlock[]
  stop: Stop
  /** What is wrong with a reply that cannot be used, where there is more to say than its `stop`. */
  stopDetail?: string
  /** Who may be sent the `native` parts of its blocks. */
  author?: string
  /** Absent if the server never said what it billed. */
  usage?: Usage
  servedInUs: boolean
  /** The model's window in tokens, if this has shown it. */
  window?: number
}

export interface ModelFailure extends Pick<Reply, 'window'> {
  kind: 'failure'
  /** `passing` is worth another try; the others are not, unchanged. */
  nature: 'passing' | 'permanent' | 'too_long'
  message: string
  /** False only when it is certain that nothing was charged. */
  mayBeBilled: boolean
  retryAfterMs?: number
}

export interface Model {
  /** Its prices, where they may not be the run's. */
  tariff?: Tariff
  /** The tokens that a request and its reply may come to, if that is known. */
  window?: number
  /** The most tokens that it can be asked for, if that is known. */
  longestReply?: number
  /** It is known to take no pictures. */
  isBlind?: boolean
  /** Makes exactly one attempt, and resolves with a failure rather than throwing, also on abort. */
  send(request: ModelRequest, options: StreamOptions): Promise<Reply | ModelFailure>
}
