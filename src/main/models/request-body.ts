// A request as pieces of bytes. Every step sends the whole history again, so each message is serialised once,
// and old ones are joined into slabs that are sent as they are.
import type { Message } from '../../shared/log/messages.ts'
import type { ModelRequest } from '../engine/model.ts'

const SLAB_MESSAGES = 32
const END = Buffer.from(']}')

/** What a request says besides its history. Most steps repeat it. */
export type Terms = Pick<ModelRequest, 'system' | 'tools' | 'maxTokens'>

interface Form {
  fieldsOf(terms: Terms): object
  /** The body's key for the history. */
  key: string
  /** The entries that come before the messages. */
  firstOf?(terms: Terms): object[]
  /** What stands for a message in the history. */
  entriesOf(message: Message, isInTail: boolean): object[]
  /** How many of the last messages are written otherwise than they will be later. */
  tail?: number
}

export function bodyWriter(form: Form): (request: ModelRequest) => Buffer[] {
  /** Messages are replaced, never changed in place. Each entry starts with the comma that parts it from the last. */
  const written = new WeakMap<Message, Buffer>()
  /** By their last message. */
  const slabs = new WeakMap<Message, { messages: Message[]; bytes: Buffer }>()
  let head: (Terms & { start: Buffer; first: Buffer[] }) | undefined

  function headOf({ system, tools, maxTokens }: Terms) {
    if (head?.system === system && head.tools === tools && head.maxTokens === maxTokens) return head
    const terms = { system, tools, maxTokens }
    const start = Buffer.from(`${JSON.stringify(form.fieldsOf(terms)).slice(0, -1)},"${form.key}":[`)
    return (head = { ...terms, start, first: form.firstOf ? [serialise(form.firstOf(terms))] : [] })
  }

  function bytesOf(message: Message, isInTail: boolean): Buffer {
    if (isInTail) return serialise(form.entriesOf(message, true))
    const bytes = written.get(message) ?? serialise(form.entriesOf(message, false))
    written.set(message, bytes)
    return bytes
  }

  function slabOf(messages: Message[], last: Message): Buffer {
    const known = slabs.get(last)
    if (known?.messages.every((message, i) => message === messages[i])) return known.bytes
    const bytes = Buffer.concat(messages.map((message) => bytesOf(message, false)))
    for (const message of messages) written.delete(message)
    slabs.set(last, { messages, bytes })
    return bytes
  }

  return (request) => {
    const { messages } = request
    const { start, first } = headOf(request)
    const tail = messages.length - (form.tail ?? 0)
    const pieces = [...first]
    for (let from = 0; from < messages.length; from += SLAB_MESSAGES) {
      const group = messages.slice(from, from + SLAB_MESSAGES)
      const last = group.at(-1)
      if (last && from + SLAB_MESSAGES <= tail) pieces.push(slabOf(group, last))
      else pieces.push(...group.map((message, i) => bytesOf(message, from + i >= tail)))
    }
    return [start, ...pieces.map((piece, index) => (index === 0 ? piece.subarray(1) : piece)), END]
  }
}

const serialise = (entries: object[]): Buffer =>
  Buffer.from(entries.map((entry) => `,${JSON.stringify(entry)}`).join(''))
