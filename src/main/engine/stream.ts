import { formatDuration } from '../../shared/text/format.ts'
import { loopOf } from '../../shared/log/selectors.ts'
import type { ModelFailure, ModelRequest, Reply } from './model.ts'
import { type Loop, blankDraft } from './ports.ts'

export interface Ask extends Pick<ModelRequest, 'messages' | 'purpose'> {
  /** In place of the run's. */
  system?: string
  tools?: ModelRequest['tools']
  /** The most tokens that it can come to. */
  inputBound: number
}

/** Sends the request, shows the reply as it comes, and gives up on one that goes quiet. */
export async function stream(loop: Loop, ask: Ask, maxTokens: number): Promise<Reply | ModelFailure> {
  const { journal, model, clock, operator, halter, timer, name } = loop
  const { start, limits } = journal.state
  const { messages, purpose, system = start.system, tools = start.tools } = ask
  const { replies } = loopOf(journal.state, name)
  const draft = blankDraft(loop)
  const stalled = new AbortController()
  let heardAt = clock.awakeMs()
  const checkStall = (): void => {
    const leftMs = heardAt + limits.stallMs - clock.awakeMs()
    if (leftMs <= 0) stalled.abort()
    else cancel = clock.after(leftMs, checkStall)
  }
  let cancel = clock.after(limits.stallMs, checkStall)

  try {
    const result = await model.send(
      {
        system,
        tools,
        messages,
        maxTokens,
        turn: replies + 1,
        purpose,
      },
      {
        signal: AbortSignal.any([halter.signal, stalled.signal]),
        onDelta(kind, text) {
          // A try during an outage is work only as far as something arrives.
          timer.countIfWaiting(clock.awakeMs() - heardAt)
          heardAt = clock.awakeMs()
          if (kind === 'other' || purpose === 'second_read' || purpose === 'probe') return
          draft[kind] += text
          operator.showDraft(draft)
        },
      },
    )
    if (result.kind === 'reply' || !stalled.signal.aborted) return result
    const cure = start.tariff.output === 0 ? ' A slow local server needs a longer limits.stall.' : ''
    return {
      ...result,
      nature: 'passing',
      message: `The reply sent nothing for ${formatDuration(limits.stallMs)}.${cure}`,
    }
  } finally {
    cancel()
  }
}
