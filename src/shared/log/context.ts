// Builds what the model sees from events. History only ever grows at its end, because the prompt cache
// and the signatures of thinking blocks both depend on everything before them.
import type { EventOf } from './events.ts'
import {
  type Message,
  type ReplyBlock,
  type TextBlock,
  type ToolCall,
  type ToolDefinition,
  type UserBlock,
  inputTokensOf,
  picturesOf,
  resultsOf,
  textOf,
} from './messages.ts'
import type { LoopState } from './loop-state.ts'
import { openCalls } from './selectors.ts'
import type { RunState } from './state.ts'
import { freshStreaks } from './streaks.ts'
import { callsIn } from './tool-traits.ts'

/** Room for what the API adds around each block, and once for its own instructions on tools. */
const BLOCK_OVERHEAD = 40
const REQUEST_OVERHEAD = 800
/** The most that the API charges for one picture. */
export const PICTURE_TOKENS = 4784

export function utf8Length(text: string): number {
  let bytes = text.length
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i)
    const isSurrogate = unit >= 0xd800 && unit <= 0xdfff
    if (unit > 0x7f) bytes += unit <= 0x7ff || isSurrogate ? 1 : 2
  }
  return bytes
}

/** The bytes of a text as its bound counts them, with the escapes that JSON gives it. */
export const sentLength = (text: string): number => utf8Length(JSON.stringify(text)) - 2

/** No token is shorter than a byte, so this holds for any text and any tokenizer. */
export const tokenBound = (value: unknown): number => utf8Length(JSON.stringify(value)) + BLOCK_OVERHEAD

function addUserBlock(loop: LoopState, block: UserBlock): void {
  const last = loop.messages.at(-1)
  // Replaced, not changed in place: a request that was built from this message may still be in use.
  if (last?.role === 'user') loop.messages.splice(-1, 1, { role: 'user', content: [...last.content, block] })
  else loop.messages.push({ role: 'user', content: [block] })
  loop.inputBound += tokenBound(block)
}

export const noteText = (note: string): string => `A note from the operator: ${note}`

/** Of the context. Beyond it the oldest answers are left to the summary, so that they cannot end a run. */
const ANSWERS_SHARE = 0.25

/** What the operator has said, word for word. An item is told what the others asked, so that it need not ask again. */
export function operatorTexts({ notes, answers, limits }: RunState): string[] {
  let room = limits.context * ANSWERS_SHARE
  const texts = answers.map(
    ({ question, answer, loop }) =>
      `The operator was asked${loop ? `, about ${loop}` : ''}: ${JSON.stringify(question)}\nThe operator answered: ${answer}`,
  )
  const oldest = texts.findLastIndex((text) => (room -= tokenBound(text)) < 0) + 1
  return [...notes.map(noteText), ...texts.slice(oldest)]
}

/** The part of a request's bound that is not its messages. */
export const fixedBoundOf = ({ system, tools }: { system: string; tools: ToolDefinition[] }): number =>
  REQUEST_OVERHEAD + tokenBound(system) + tokenBound(tools)

export function openLoop(state: RunState, opening: string): LoopState {
  const { start, workedMs } = state
  const inputBound = fixedBoundOf(start)
  const loop: LoopState = {
    opening,
    startedMs: workedMs,
    fixedBound: inputBound,
    lastInput: 0,
    boundAtReply: 0,
    picturesInStep: 0,
    messages: [],
    calls: [],
    stop: 'finished',
    heldTexts: [],
    inputBound,
    pictureSizes: [],
    replies: 0,
    streaks: freshStreaks(),
    topics: new Set(),
    shown: new Map(),
    hasUnheardNote: false,
  }
  for (const text of [opening, ...operatorTexts(state)]) addUserBlock(loop, { type: 'text', text })
  return loop
}

/** The API wants every result before any text, so text waits for the step to finish. */
export function releaseTexts(loop: LoopState): void {
  if (loop.reserved || openCalls(loop).length > 0) return
  for (const text of loop.heldTexts.splice(0)) addUserBlock(loop, { type: 'text', text })
}

const mayHideThinking = (block: ReplyBlock): boolean => block.type === 'thinking' && block.signed === true

export function addReply(
  { start }: RunState,
  loop: LoopState,
  { content, step, stop, author, usage, cost }: EventOf<'reply.received'>,
): void {
  loop.calls = callsIn(start.traits, content).map((use, index) => ({ step, index, use, started: false }))
  loop.stop = stop
  loop.replies += 1
  const wasOnlyPinned = loop.messages.length === 1
  // The API rejects an empty message, so an empty reply stays in the log only.
  const isEmpty = loop.calls.length === 0 && textOf(content).trim() === ''
  loop.streaks.emptyReplies = isEmpty ? loop.streaks.emptyReplies + 1 : 0
  if (!isEmpty && loop.calls.length === 0 && stop !== 'paused') loop.streaks.claims += 1
  loop.hasUnheardNote &&= loop.heldTexts.length > 0
  const kept = content.filter((block) => block.type !== 'text' || block.text.trim() !== '')
  if (!isEmpty) loop.messages.push({ role: 'assistant', content: kept, author })

  // Thinking comes back at its hidden size, which only the reported output tells. A server that reports
  // no input gives nothing to build on, so the bound goes on growing by bytes. Such a reply costs its whole
  // reservation, which is then the only bound on hidden thinking.
  const reported = inputTokensOf(usage)
  if (wasOnlyPinned && reported > 0) loop.firstInput ??= reported
  loop.lastInput = reported || loop.inputBound
  const overhead = BLOCK_OVERHEAD * (content.length + 1)
  const byBytes = loop.inputBound + usage.output + tokenBound(content)
  const withHidden = !isEmpty && content.some(mayHideThinking) ? cost.tokens + overhead : 0
  loop.inputBound = reported > 0 ? reported + usage.output + overhead : Math.max(byBytes, withHidden)
  loop.boundAtReply = loop.inputBound
  loop.picturesInStep = 0
}

type Shown = Pick<EventOf<'call.finished'>, 'outcome' | 'text' | 'fence' | 'pictures'>

function resultBlock({ id, name }: ToolCall, { outcome, text, fence, pictures = [] }: Shown): UserBlock {
  const shown = text.trim() ? text : '(nothing)'
  return {
    type: 'result',
    callId: id,
    tool: name,
    content: [
      { type: 'text', text: fence ? `<${fence}>\n${shown}\n</${fence}>` : shown },
      ...pictures.map((picture) => ({ type: 'picture' as const, ...picture })),
    ],
    ...(outcome !== 'ok' && { isError: true }),
  }
}

/** The most that a call's result adds to the bound, beside its text and its pictures. */
export const resultOverhead = (use: ToolCall): number =>
  tokenBound(resultBlock(use, { outcome: 'error', text: '.', fence: 'untrusted-00000000' }))

export function addResult(loop: LoopState, use: ToolCall, result: Shown): void {
  const { pictures = [] } = result
  addUserBlock(loop, resultBlock(use, result))
  loop.inputBound += pictures.length * PICTURE_TOKENS
  loop.picturesInStep += pictures.length
  loop.pictureSizes.push(...pictures.map(({ bytes }) => bytes))
}

/** A thinking block is signed with everything before it, so any edit of history has to take them all out. */
export function withoutThinking(message: Message): Message {
  if (message.role === 'user') return message
  return { ...message, content: message.content.filter(({ type }) => type !== 'thinking') }
}

const DROPPED: TextBlock = { type: 'text', text: '[A picture was here. Read the file again to see it.]' }

export function dropPictures(loop: LoopState, keep: number): void {
  let toDrop = loop.pictureSizes.splice(0, loop.pictureSizes.length - keep).length
  const thin = (block: UserBlock): UserBlock =>
    block.type === 'text'
      ? block
      : {
          ...block,
          content: block.content.map((part) => (part.type === 'picture' && toDrop-- > 0 ? DROPPED : part)),
        }
  loop.messages = loop.messages.map((message) =>
    message.role === 'user' ? { ...message, content: message.content.map(thin) } : withoutThinking(message),
  )
}

function pictureSizesIn(messages: readonly Message[]): number[] {
  return messages
    .flatMap((message) =>
      message.role === 'user'
        ? [...resultsOf(message.content).flatMap(picturesOf), ...(message.pictures ?? [])]
        : [],
    )
    .map(({ bytes }) => bytes)
}

/** Thinking that is still in them comes back at a hidden size, and then there is no bound but the API's count. */
export function boundOf(messages: readonly Message[]): number {
  const blocks = messages.flatMap(({ content }): { type: string }[] => content)
  if (blocks.some(({ type }) => type === 'thinking')) return Infinity
  return (
    blocks.reduce((sum, block) => sum + tokenBound(block), 0) +
    pictureSizesIn(messages).length * PICTURE_TOKENS
  )
}

/** The task and the operator's notes and answers stay word for word. Without a `cut`, no step is kept. */
export function shorten(
  state: RunState,
  loop: LoopState,
  { cut = Infinity, summary, standing }: { cut?: number; summary: string; standing?: string },
): void {
  const texts = [
    loop.opening,
    ...operatorTexts(state),
    `Your earlier steps are no longer shown. This is your own summary of them:\n${summary}`,
    ...(standing ? [standing] : []),
  ]
  const pinned = texts.map((text): TextBlock => ({ type: 'text', text }))
  const kept = loop.messages.slice(cut).map(withoutThinking)
  const added = boundOf([{ role: 'user', content: pinned.slice(1) }])
  const base = added + (loop.firstInput ?? loop.fixedBound + tokenBound(pinned[0]))

  loop.messages = [{ role: 'user', content: pinned }, ...kept]
  loop.summary = summary
  loop.isJustCompacted = true
  loop.pictureSizes = pictureSizesIn(kept)
  loop.inputBound = Math.min(base + boundOf(kept), loop.inputBound + added)
  loop.lastInput = Math.min(base + boundOf(kept.slice(0, -2)), loop.lastInput + added)
}

type Terms = RunState['start']

/** An upper bound on the tokens that new instructions and tools have beyond the old. */
function growthBetween(before: Terms, after: Terms): number {
  const partsOf = ({ system, tools }: Terms): string[] => [
    ...system.split('\n'),
    ...tools.map((tool) => JSON.stringify(tool)),
  ]
  const old = Map.groupBy(partsOf(before), (part) => part)
  return tokenBound(partsOf(after).filter((part) => old.get(part)?.pop() === undefined))
}

/** After a reload: the history goes on under other instructions, tools, job or model. */
export function reword(loop: LoopState, before: Terms, after: Terms, opening?: string): void {
  const isSameModel = before.task.model === after.task.model && before.task.provider === after.task.provider
  const isSameStart =
    before.system === after.system && JSON.stringify(before.tools) === JSON.stringify(after.tools)
  if (isSameModel && isSameStart && opening === undefined) return
  loop.opening = opening ?? loop.opening
  loop.hasUnheardNote ||= opening !== undefined
  loop.messages = loop.messages.map((message, index) =>
    index === 0 && message.role === 'user'
      ? { ...message, content: message.content.with(0, { type: 'text', text: loop.opening }) }
      : withoutThinking(message),
  )
  loop.fixedBound = fixedBoundOf(after)
  // One model's count of tokens says nothing of another's.
  const growth = isSameModel ? growthBetween(before, after) + (opening ? tokenBound(opening) : 0) : Infinity
  const bound = (known: number, end?: number): number =>
    Math.min(known + growth, loop.fixedBound + boundOf(loop.messages.slice(0, end)))
  const lastReply = loop.messages.findLastIndex(({ role }) => role === 'assistant')
  loop.inputBound = bound(loop.inputBound)
  loop.lastInput = bound(loop.lastInput, Math.max(0, lastReply))
  loop.boundAtReply = bound(loop.boundAtReply, lastReply + 1)
  delete loop.firstInput
}
