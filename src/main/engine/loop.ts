// The agent loop. Each turn of it looks at the run's state and does the one thing that comes next, so
// a run can be entered at any point of its log.
import pLimit from 'p-limit'
import type { Ending } from '../../shared/log/endings.ts'
import { loopOf, openCalls } from '../../shared/log/state.ts'
import { boundaryTries } from '../guards/boundary-tries.ts'
import { stepLimit, timeLimit } from '../guards/budget.ts'
import { breakers } from '../guards/progress.ts'
import { askModel } from './ask-model.ts'
import { answerCall } from './call-tool.ts'
import { blockedEnding, isDueForChecks, judgeFinish } from './finish.ts'
import { runItems } from './items.ts'
import type { Loop, Ports } from './ports.ts'
import { openingFor } from './prompt.ts'

export async function runToEnding(ports: Ports): Promise<Ending> {
  const { journal, timer, model } = ports
  const { ledger, loops, window } = journal.state
  if (model.window && model.window !== window) journal.record({ type: 'window.learnt', tokens: model.window })
  const stopWatching = watchTime(ports)
  try {
    if (ledger?.rules.separately) return await runItems(ports, ledger)
    if (loops.size === 0) journal.record({ type: 'loop.started', opening: openingFor(journal.state) })
    return await runLoop({
      ...ports,
      folderTurn: pLimit(1),
      whileWaiting: (wait) => timer.whileWaiting(wait),
    })
  } finally {
    stopWatching()
  }
}

async function runLoop(loop: Loop): Promise<Ending> {
  for (;;) {
    const ending = loop.halter.ending ?? boundaryTries(loop.journal.state) ?? (await advance(loop))
    if (ending) return ending
  }
}

async function advance(loop: Loop): Promise<Ending | undefined> {
  const { state } = loop.journal
  const conversation = loopOf(state, loop.name)

  const [call] = openCalls(conversation)
  if (call) {
    await answerCall(loop, call)
    return undefined
  }
  await loop.operator.collectNotes()
  if (conversation.blocked) return blockedEnding(conversation)
  if (conversation.messages.at(-1)?.role === 'assistant') return judgeFinish(loop, { claimed: true })
  if (isDueForChecks(state, conversation)) return judgeFinish(loop, { claimed: false })
  return breakers(conversation.streaks) ?? stepLimit(state) ?? askModel(loop)
}

/** Time runs out during a call as well as between calls. */
function watchTime({ journal, clock, timer, halter }: Ports): () => void {
  let cancel: (() => void) | undefined
  const check = (): void => {
    const { limits } = journal.state
    const leftMs = limits.timeMs - timer.read()
    if (leftMs <= 0) halter.halt(timeLimit(limits))
    else cancel = clock.after(leftMs, check)
  }
  check()
  return () => cancel?.()
}
