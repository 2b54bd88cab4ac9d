// The SDK's session, written afresh from the log whenever its process starts. So it cannot fall behind what
// was done, whenever a process died, and nothing of it is kept in the folder.
import { randomUUID } from 'node:crypto'
import {
  type Message,
  type ResultBlock,
  type UserBlock,
  resultsOf,
  textOf,
} from '../../../shared/log/messages.ts'
import { NUDGES } from '../../engine/prompt.ts'

export type ReadPicture = (hash: string) => Buffer

export interface Beginning {
  /** In the SDK's format, one entry a line. Empty before the first reply. */
  history: string
  prompt: string
}

function partOf(part: ResultBlock['content'][number], readPicture: ReadPicture): object {
  if (part.type === 'text') return part
  const data = readPicture(part.hash).toString('base64')
  return { type: 'image', source: { type: 'base64', media_type: part.mediaType, data } }
}

function contentOf(message: Message, readPicture: ReadPicture): object[] {
  const userBlock = (block: UserBlock): object =>
    block.type === 'text'
      ? block
      : {
          type: 'tool_result',
          tool_use_id: block.callId,
          content: block.content.map((part) => partOf(part, readPicture)),
          is_error: block.isError,
        }
  if (message.role === 'user') return message.content.map(userBlock)
  // Thinking is signed with all that went before it, and the SDK words that anew.
  return message.content.flatMap((block): object[] => {
    if (block.type === 'thinking') return []
    if (block.type === 'text') return [{ type: 'text', text: block.text }]
    const { id, name, input, native } = block
    return [{ type: 'tool_use', id, name, input, ...native }]
  })
}

/** What the model has not been told yet is the prompt. */
export function beginningOf(
  messages: readonly Message[],
  { folder, model }: { folder: string; model: string },
  readPicture: ReadPicture,
): Beginning {
  const last = messages.at(-1)
  const untold = last?.role === 'user' ? last.content : []
  const results = resultsOf(untold)
  const told = untold.length > 0 ? messages.slice(0, -1) : [...messages]
  if (results.length > 0) told.push({ role: 'user', content: results })

  const shared = { sessionId: randomUUID(), cwd: folder, isSidechain: false, timestamp: new Date() }
  const ids = told.map(() => randomUUID())
  const lines = told.map((message, index) => {
    const { role } = message
    const reply = role === 'assistant' && { id: `msg_${index}`, type: 'message', model }
    return JSON.stringify({
      ...shared,
      type: role,
      uuid: ids[index],
      parentUuid: ids[index - 1] ?? null,
      message: { ...reply, role, content: contentOf(message, readPicture) },
    })
  })
  return { history: lines.map((line) => `${line}\n`).join(''), prompt: textOf(untold) || NUDGES.paused }
}
