// Builds a reply from what a protocol reads in its stream. The SDKs' own helpers are not used, because they
// turn the JSON of a truncated call into a plausible object, or throw on it before the bill has arrived.
import { randomBytes } from 'node:crypto'
import { z } from 'zod'
import { clip, formatCount } from '../../shared/text/format.ts'
import { measureJson } from '../../shared/text/json-size.ts'
import { JSON_LIMITS, TooMuch } from '../../shared/text/stream-meter.ts'
import { type ReplyBlock, type Usage, callsOf, inputTokensOf, textOf } from '../../shared/log/messages.ts'
import type { ModelFailure, ModelRequest, Reply, Stop, StreamOptions } from '../engine/model.ts'

/** Far beyond any reply that is asked for; only a broken server sends more. */
const MAX_REPLY_CHARACTERS = 8_000_000
/** A call is written to the log and sent back, and serialising it takes stack. */
const MAX_INPUT_DEPTH = 100
/** How the chat templates of open models begin a call. It reaches us as text when a server cannot parse it. */
const UNPARSED_CALL =
  /^\s*(<tool_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>)|<\/(tool_call|function)>\s*$/
const BARE_CALL = /^\s*(?:```\w*\s*)?\[?\s*\{\s*"name"\s*:\s*"([^"]+)"\s*,\s*"(?:arguments|parameters)"/
/** The same after some words, where it counts only if the reply ends with it. */
const LATER_CALL =
  /(?:\n|<tool_call>|\[TOOL_CALLS\])[ [{]*(?:\n *)?"name"\s*:\s*"([^"]{1,200})"\s*,\s*"(?:arguments|parameters)"/g
const ENDS_IN_JSON = /\}[\s\]]*(```)?$/

export const tokenCount = z.number().nonnegative().max(Number.MAX_SAFE_INTEGER).nullish()
export const optionalText = z.string().nullish()
const inputSchema = z.looseObject({})

/** A protocol's own name for a block, such as its index in the stream. */
type Slot = string | number
type Native = Record<string, unknown>

export class ReplyBuilder {
  /** Set once the stream has said that the reply is whole. One that is aborted or cut ends without an error. */
  isComplete = false
  /** `done` is an ordinary end in a protocol that does not say whether it is for calls. */
  stop: Stop | 'done' | undefined
  stopDetail: string | undefined
  /** Set only to the final figures. */
  usage: Usage | undefined
  servedInUs = false
  readonly #options: Pick<StreamOptions, 'onDelta'>
  readonly #entries = new Map<Slot, { block: ReplyBlock; json: string }>()
  #characters = 0

  constructor(options: Pick<StreamOptions, 'onDelta'>) {
    this.#options = options
  }

  /** Something other than a keep-alive has arrived. */
  heard(): void {
    this.#options.onDelta('other', '')
  }

  write(slot: Slot, type: 'text' | 'thinking', piece?: string | null): void {
    const { block } = this.#entry(slot, { type, text: '' })
    if (block.type !== type || !piece) return
    this.count(piece)
    block.text += piece
    this.#options.onDelta(type, piece)
  }

  /** `input` is a piece of its JSON, or the whole as an object. */
  call(slot: Slot, { id, name, input }: { id?: string | null; name?: string | null; input?: unknown }): void {
    const entry = this.#entry(slot, { type: 'call', id: '', name: '', input: {} })
    const { block } = entry
    if (block.type !== 'call') return
    block.id ||= id ?? ''
    block.name ||= name ?? ''
    if (typeof input === 'string') entry.json += input
    else block.input = input ?? block.input
    this.count([id, name, typeof input === 'string' ? input : JSON.stringify(input)].join(''))
  }

  /** Keeps fields of the provider's own with a block. `isSigned` if they stand for thinking that is not shown. */
  keep(slot: Slot, native: Native, isSigned = false): void {
    const block = this.#entries.get(slot)?.block
    if (!block || Object.keys(native).length === 0) return
    this.count(JSON.stringify(native))
    block.native = { ...block.native, ...native }
    if (isSigned && block.type === 'thinking') block.signed = true
  }

  has(slot: Slot): boolean {
    return this.#entries.has(slot)
  }

  count(text: string): void {
    this.#characters += text.length
    if (this.#characters > MAX_REPLY_CHARACTERS)
      throw new TooMuch(`more than ${formatCount(MAX_REPLY_CHARACTERS)} characters`)
  }

  finish({ tools }: Pick<ModelRequest, 'tools'>): Reply | ModelFailure {
    if (!this.isComplete || !this.stop)
      return {
        kind: 'failure',
        nature: 'passing',
        message: 'The reply was cut off on its way.',
        mayBeBilled: true,
      }
    const entries = [...this.#entries.values()]
    const content = entries.map(({ block }) => block)
    const hasCalls = callsOf(content).length > 0
    const stop = this.stop === 'done' ? (hasCalls ? 'calls' : 'finished') : this.stop
    const defect = completeCalls(entries) ?? (hasCalls ? undefined : lostCall(stop, textOf(content), tools))
    const isMalformed = defect !== undefined && ['calls', 'finished', 'paused'].includes(stop)
    return {
      kind: 'reply',
      content,
      stop: isMalformed ? 'malformed' : stop,
      stopDetail: isMalformed ? defect : this.stopDetail,
      usage: this.usage && isCredible(this.usage, content) ? this.usage : undefined,
      servedInUs: this.servedInUs,
    }
  }

  refuse(why?: string | null): void {
    this.stop = 'refused'
    if (why) this.stopDetail = `The model refused: ${clip(why, 1000)}`
  }

  /** Takes the protocol's own reason for the end, by its table of those that it knows. */
  stopFor(reason: string, known: Record<string, Stop | 'done'>): void {
    // Some gateways close every stream with an ordinary end, whatever the model's was.
    if (this.stop && this.stop !== 'done' && this.stop !== 'finished') return
    this.stop = Object.hasOwn(known, reason) ? known[reason] : 'other'
    this.stopDetail =
      this.stop === 'other' ? `The API ended the reply with "${clip(reason, 80)}".` : undefined
  }

  #entry(slot: Slot, block: ReplyBlock) {
    const known = this.#entries.get(slot)
    if (known) return known
    this.count(JSON.stringify(block))
    const entry = { block, json: '' }
    this.#entries.set(slot, entry)
    return entry
  }
}

/** A server that does not count gives zeros, and they would make the reply free. */
const isCredible = (usage: Usage, content: ReplyBlock[]): boolean =>
  inputTokensOf(usage) > 0 &&
  (usage.output > 0 || !content.some((block) => block.type === 'call' || block.text))

/** A reply with no call would pass for an answer, and the run would end with nothing done. */
function lostCall(stop: Stop, text: string, tools: ModelRequest['tools']): string | undefined {
  if (stop === 'calls') return 'The reply stopped for a tool, and had no call in it.'
  const later = ENDS_IN_JSON.test(text.trimEnd().slice(-100)) ? [...text.matchAll(LATER_CALL)] : []
  const named = [BARE_CALL.exec(text.slice(0, 500)), ...later].map((match) => match?.[1])
  const ends = `${text.slice(0, 100)}${text.slice(100).slice(-100)}`
  return tools.length > 0 && (UNPARSED_CALL.test(ends) || tools.some(({ name }) => named.includes(name)))
    ? 'The model wrote a call as text, which its server did not read as one.'
    : undefined
}

/** Gives each call its input and an id of its own. Returns what is wrong if the calls cannot be answered. */
function completeCalls(entries: { block: ReplyBlock; json: string }[]): string | undefined {
  const ids = new Set<string>()
  for (const { block, json } of entries) {
    if (block.type !== 'call') continue
    if (!block.name) return 'A call in the reply named no tool.'
    if (!block.id || ids.has(block.id)) block.id = `call_${randomBytes(6).toString('hex')}`
    ids.add(block.id)
    const text = json.trim() ? json : JSON.stringify(block.input)
    const { values, depth } = measureJson(text)
    if (values > JSON_LIMITS.values)
      return `The input of a call to ${block.name} had more than ${formatCount(JSON_LIMITS.values)} JSON values.`
    if (depth > MAX_INPUT_DEPTH)
      return `The input of a call to ${block.name} was nested more than ${MAX_INPUT_DEPTH} deep.`
    try {
      block.input = inputSchema.parse(JSON.parse(text))
    } catch {
      return `The input of a call to ${block.name} was not a JSON object.`
    }
  }
  return undefined
}
