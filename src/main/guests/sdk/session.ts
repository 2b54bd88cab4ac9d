// The SDK's session, written afresh from the log whenever its process starts. So it cannot fall behind what
// was done, whenever a process died, and nothing of it is kept in the folder.
import { randomUUID } from 'node:crypto'
import { withoutThinking } from '../../../shared/log/context.ts'
import { type Message, resultsOf, textOf } from '../../../shared/log/messages.ts'
import { NUDGES } from '../../engine/prompt.ts'
import { type Target, authorOf } from '../../models/protocol.ts'
import { entryOf } from '../../models/protocols/anthropic.ts'

export interface Beginning {
  /** In the SDK's format, one entry a line. Empty before the first reply. */
  history: string
  prompt: string
}

/** What the model has not been told yet is the prompt. */
export function beginningOf(messages: readonly Message[], folder: string, target: Target): Beginning {
  const last = messages.at(-1)
  const untold = last?.role === 'user' ? last.content : []
  const results = resultsOf(untold)
  const told = untold.length > 0 ? messages.slice(0, -1) : [...messages]
  if (results.length > 0) told.push({ role: 'user', content: results })

  const shared = { sessionId: randomUUID(), cwd: folder, isSidechain: false, timestamp: new Date() }
  const ids = told.map(() => randomUUID())
  const lines = told.map((logged, index) => {
    // Thinking is signed with all that went before it, and the SDK words that anew. Calls go as they were made.
    const message = { ...withoutThinking(logged), author: authorOf(target) }
    const { role } = message
    const reply = role === 'assistant' && { id: `msg_${index}`, type: 'message', model: target.model }
    return JSON.stringify({
      ...shared,
      type: role,
      uuid: ids[index],
      parentUuid: ids[index - 1] ?? null,
      message: { ...reply, ...entryOf(target, message, false) },
    })
  })
  return { history: lines.map((line) => `${line}\n`).join(''), prompt: textOf(untold) || NUDGES.paused }
}
