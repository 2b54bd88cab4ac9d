// What the loop needs of a model. Provider formats stay in the adapters.
import type { Message, ReplyBlock, ToolDefinition, Usage } from '../../shared/messages.ts'

export interface ModelRequest {
  system: string
  tools: ToolDefinition[]
  messages: readonly Message[]
  maxTokens: number
  /** Which of this conversation's replies is wanted, from 1. */
  turn: number
  purpose: 'step' | 'summary'
  /** The reply may not call a tool. */
  isTextOnly?: boolean
}

export interface StreamOptions {
  signal: AbortSignal
  /** Called for everything that arrives but keep-alives; `other` has nothing to show. */
  onDelta(kind: 'thinking' | 'text' | 'other', text: string): void
}

export interface Reply {
  kind: 'reply'
  content: ReplyBlock[]
  stop: string
  /** The API's explanation of a refusal. */
  stopDetail?: string
  /** Why the content cannot be used although the reply ended in order, such as a call that is not JSON. */
  defect?: string
  /** Absent if the server never said what it billed. */
  usage?: Usage
  servedInUs: boolean
}

export interface ModelFailure {
  kind: 'failure'
  /** `passing` is worth another try; the others are not, unchanged. */
  nature: 'passing' | 'permanent' | 'too_long'
  message: string
  /** False only when it is certain that nothing was charged. */
  mayBeBilled: boolean
  retryAfterMs?: number
}

export interface Model {
  /** Makes exactly one attempt, and resolves with a failure rather than throwing, also on abort. */
  send(request: ModelRequest, options: StreamOptions): Promise<Reply | ModelFailure>
}
