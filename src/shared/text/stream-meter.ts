// The one limit on what a server or a process sends. It counts bytes as they come, before anything holds or
// parses them: a line may never end, and a short text can parse into a great deal of memory.
import { formatBytes, formatCount } from './format.ts'

/** What ends a message: a blank line, a line end, or only the end of the stream. */
export type Framing = 'events' | 'lines' | 'whole'

export interface StreamLimits {
  bytes?: number
  messages?: number
  messageBytes?: number
  /** Of the JSON in one message. */
  values?: number
  depth?: number
}

/** Parsed, these take some 100 MB at worst. A history of a million tokens has a fraction of them. */
export const JSON_LIMITS = { values: 1_000_000, depth: 200 }

export class TooMuch extends Error {
  /** Completes "It sent …". */
  readonly amount: string

  constructor(amount: string) {
    super(`it sent ${amount}`)
    this.amount = amount
  }
}

const [LINE_FEED, RETURN, QUOTE, COMMA, BACKSLASH] = [0x0a, 0x0d, 0x22, 0x2c, 0x5c]
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d]

export class StreamMeter {
  readonly #limits: Required<StreamLimits>
  readonly #framing: Framing
  #total = { bytes: 0, messages: 0 }
  #message = { bytes: 0, values: 0, depth: 0 }
  #line = { isBlank: true, isInText: false, isEscaped: false }

  constructor(limits: StreamLimits, framing: Framing = 'whole') {
    const none = Infinity
    this.#limits = { bytes: none, messages: none, messageBytes: none, values: none, depth: none, ...limits }
    this.#framing = framing
  }

  /** For a stream that lasts, whose totals hold between two requests. A message under way goes on counting. */
  restart(): void {
    this.#total = { bytes: 0, messages: 0 }
  }

  /** Throws TooMuch if this piece passes a limit. */
  take(piece: Uint8Array): void {
    const { bytes, values, depth } = this.#limits
    if ((this.#total.bytes += piece.length) > bytes) throw new TooMuch(`more than ${formatBytes(bytes)}`)
    if (this.#framing === 'whole' && Math.min(values, depth) === Infinity) this.#grow(piece.length)
    else this.#scan(piece)
  }

  #scan(piece: Uint8Array): void {
    const limits = this.#limits
    let { values, depth } = this.#message
    let { isBlank, isInText, isEscaped } = this.#line
    let start = 0
    for (let at = 0; at < piece.length; at++) {
      const byte = piece[at]
      if (byte === LINE_FEED) {
        if (this.#framing === 'lines' || (this.#framing === 'events' && isBlank)) {
          this.#endMessage(at - start)
          start = at + 1
          values = depth = 0
        }
        // No JSON text holds a line end, so a stray quote in a comment or a log line hides nothing after it.
        isInText = isEscaped = false
        isBlank = true
      } else if (isInText) {
        isInText = isEscaped || byte !== QUOTE
        isEscaped = !isEscaped && byte === BACKSLASH
      } else if (byte !== RETURN) {
        isBlank = false
        if (byte === QUOTE) isInText = true
        else if (byte === COMMA) values += 1
        else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth = Math.max(0, depth - 1)
        else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
          values += 1
          if (++depth > limits.depth) throw new TooMuch(`JSON nested more than ${limits.depth} deep`)
        }
        if (values > limits.values)
          throw new TooMuch(`more than ${formatCount(limits.values)} JSON values in one message`)
      }
    }
    this.#grow(piece.length - start)
    Object.assign(this.#message, { values, depth })
    this.#line = { isBlank, isInText, isEscaped }
  }

  #grow(bytes: number): void {
    const { messageBytes } = this.#limits
    if ((this.#message.bytes += bytes) > messageBytes)
      throw new TooMuch(`more than ${formatBytes(messageBytes)} in one message`)
  }

  #endMessage(lastBytes: number): void {
    const { messages } = this.#limits
    this.#grow(lastBytes)
    this.#message.bytes = 0
    if (++this.#total.messages > messages)
      throw new TooMuch(`more than ${formatCount(messages)} ${this.#framing}`)
  }
}

/** Passes on each piece once it has been counted. */
export async function* metered(
  pieces: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  limits: StreamLimits,
  framing?: Framing,
): AsyncGenerator<Uint8Array> {
  const meter = new StreamMeter(limits, framing)
  for await (const piece of pieces) {
    meter.take(piece)
    yield piece
  }
}
