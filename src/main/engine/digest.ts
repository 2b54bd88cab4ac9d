// Steps as plain text, which takes far less room than calls and results do.
import { sentLength } from '../../shared/log/context.ts'
import { type Message, resultsOf } from '../../shared/log/messages.ts'
import { MAX_RESULT_BYTES, largestFitting, trimToFit } from '../guards/trim.ts'
import { fenced, unfenced } from './fence.ts'

const FENCE_TAGS = /<\/?untrusted-\w+>/g
/** With less, a line says nothing, and it is better to leave some out. */
const SHORTEST_PART = 24

interface Line {
  label: string
  text: string
}

/** Each result follows its call. */
function linesOf(messages: readonly Message[]): Line[] {
  return messages.flatMap(({ content }, index) => {
    const next = messages[index + 1]
    const results = next?.role === 'user' ? resultsOf(next.content) : []
    return content.flatMap((block): Line[] => {
      if (block.type === 'text') return [{ label: '', text: block.text }]
      if (block.type !== 'call') return []
      const parts = results.find(({ callId }) => callId === block.id)?.content ?? []
      return [
        { label: `Call: ${block.name} `, text: JSON.stringify(block.input) },
        {
          label: 'Result: ',
          text: parts.map((part) => (part.type === 'text' ? part.text : '[picture]')).join('\n'),
        },
      ]
    })
  })
}

export const plainHistory = (messages: readonly Message[]): string =>
  linesOf(messages)
    .map(({ label, text }) => label + text)
    .join('\n')

/**
 * Every text, call and result, all cut to the greatest length at which they fit in `room`. Rather than leave
 * one out, it takes up to `most`. Fence it as a whole.
 */
export function digestOf(messages: readonly Message[], room: number, most = room): string {
  const lines = linesOf(messages).map(({ label, text }) => ({
    label,
    text: unfenced(text),
    pointer: /\[[^\n]*read_output[^\n]* (output:[\w-]+) \]/.exec(text)?.[1],
  }))
  const cutTo = (length: number): string =>
    lines
      .map(({ label, text, pointer }) => {
        if (text.length <= length) return label + text
        return `${label}${text.slice(0, length).toWellFormed()}…${pointer ? ` [${pointer} ]` : ''}`
      })
      .join('\n')
  const length = largestFitting(MAX_RESULT_BYTES, (tried) => sentLength(cutTo(tried)) <= room)
  return trimToFit(cutTo(Math.max(SHORTEST_PART, length)), Math.max(room, most))
}

/** A cut could take out one tag of a digest's fence, so a summary that holds one is fenced again as a whole. */
export function shortenSummary(summary: string, room: number): string {
  if (sentLength(summary) <= room) return summary
  const bare = summary.replaceAll(FENCE_TAGS, '')
  if (bare === summary) return trimToFit(summary, room)
  return fenced(trimToFit(bare, room - sentLength(fenced(''))))
}
