// The agent loop. Each turn of it looks at the run's state and does the one thing that comes next, so
// a run can be entered at any point of its log.
import pLimit from 'p-limit'
import type { Ending } from '../../shared/log/endings.ts'
import { MAIN_LOOP } from '../../shared/log/loop-state.ts'
import { loopOf, openCalls } from '../../shared/log/selectors.ts'
import { stepLimit } from '../guards/budget.ts'
import { boundaryTries, breakers } from '../guards/stop-rules.ts'
import { askModel } from './ask-model.ts'
import { answerCall } from './call-tool.ts'
import { blockedEnding, judgeClaim, judgeItems } from './finish.ts'
import { Outage } from './outage.ts'
import type { Loop, Ports } from './ports.ts'
import { openingFor } from './prompt.ts'
import { readAgain } from './second-read.ts'

/** The run's own conversation, which is begun if it has not been. */
export function mainLoop(ports: Ports): Loop {
  const { journal, timer } = ports
  if (!journal.state.loops.has(MAIN_LOOP))
    journal.record({ type: 'loop.started', opening: openingFor(journal.state) })
  return {
    ...ports,
    outage: new Outage(ports),
    folderTurn: pLimit(1),
    whileWaiting: (wait) => timer.whileWaiting(wait),
  }
}

export async function runConversation(ports: Ports): Promise<Ending> {
  const { journal, halter } = ports
  const loop = mainLoop(ports)
  for (;;) {
    const ending = halter.ending ?? boundaryTries(journal.state) ?? (await advance(loop))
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
  const secondRead = readAgain(loop)
  if (secondRead) return secondRead
  await loop.operator.collectNotes()
  if (conversation.blocked) return blockedEnding(conversation)
  if (conversation.messages.at(-1)?.role === 'assistant') return judgeClaim(loop)
  const ending = (await judgeItems(loop)) ?? loop.halter.ending
  return ending ?? breakers(conversation) ?? stepLimit(state) ?? askModel(loop)
}
