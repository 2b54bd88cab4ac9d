// Turns a server's answer into a protocol's events, or into its error. The vendors' clients could do it, but
// their way through web streams is among the largest costs of a step.
import type { IncomingMessage } from 'node:http'
import { text as wholeText } from 'node:stream/consumers'
import { StringDecoder } from 'node:string_decoder'
import { type EventSourceMessage, createParser } from 'eventsource-parser'
import { isRecord } from '../../shared/task/schema-parts.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { bodyOf, headersOf, replyMeter } from '../network/streamed.ts'
import type { Protocol } from './protocol.ts'

/** Chat Completions ends its stream with this, and so do gateways for other protocols. */
const END = '[DONE]'

type OnEvent = (message: EventSourceMessage) => void

/** Throws the protocol's error unless the server has accepted the request. */
export async function requireAccepted(
  protocol: Protocol,
  answer: IncomingMessage,
  signal: AbortSignal,
): Promise<void> {
  const { statusCode: status = 0 } = answer
  if (status >= 200 && status < 300) return
  // The status says what it means, even if the body is broken or endless.
  const text = await wholeText(bodyOf(answer, signal)).catch(messageOf)
  throw protocol.errorOf({ status, text, json: objectIn(text), headers: headersOf(answer) })
}

/** Gives `read` each event. An abort ends it without an error, since the reply may have been whole by then. */
export async function readEvents(
  protocol: Protocol,
  answer: IncomingMessage,
  signal: AbortSignal,
  read: (event: unknown) => void,
): Promise<void> {
  let hasEnded = false
  const onEvent: OnEvent = ({ event, data: text }) => {
    hasEnded ||= text === END
    if (hasEnded || event === 'ping' || (event !== 'error' && !text.trim())) return
    const json = objectIn(text)
    if (event === 'error' || (isRecord(json) && json.error))
      throw protocol.errorOf({ text, json, headers: headersOf(answer) })
    if (!json) throw new Error('it sent an event that is not a JSON object')
    read(json)
  }
  const parser = protocol.streamsLines ? lineParser(onEvent) : createParser({ onEvent })
  // By what is parsed, since the answer may call itself anything.
  const meter = replyMeter(protocol.streamsLines ? 'lines' : 'events')
  const decoder = new StringDecoder()
  try {
    for await (const chunk of bodyOf(answer, signal, () => meter)) {
      parser.feed(decoder.write(chunk))
      // An answer that has all arrived is read out, which leaves a secure connection open for the next.
      if (hasEnded && !answer.complete) return
    }
  } catch (error) {
    if (signal.aborted && error === signal.reason) return
    throw error
  }
  // Some servers end their last event with the stream alone.
  parser.feed('\n\n')
}

function lineParser(onEvent: OnEvent): { feed(text: string): void } {
  let begun = ''
  return {
    feed(text) {
      const [first, ...others] = text.split('\n')
      begun += first
      for (const next of others) {
        onEvent({ data: begun })
        begun = next
      }
    },
  }
}

function objectIn(text: string): object | undefined {
  try {
    const json: unknown = JSON.parse(text)
    return typeof json === 'object' && json ? json : undefined
  } catch {
    return undefined
  }
}
