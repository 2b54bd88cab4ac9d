import { sentLength } from '../../shared/log/context.ts'
import { formatCount } from '../../shared/text/format.ts'

/** The most of one result that the model is shown. A page of a file fits. */
export const MAX_RESULT_BYTES = 30_000

const decoder = new TextDecoder()

const linesIn = (text: string): number => text.split('\n').length

/** Keeps the start and the end of a bulky text, on whole lines where there are any. `id` names the whole. */
export function trim(text: string, maxBytes = MAX_RESULT_BYTES, id?: string): string {
  if (text.length * 3 <= maxBytes) return text
  const bytes = new TextEncoder().encode(text)
  if (bytes.length <= maxBytes) return text
  const half = Math.floor(maxBytes / 2)
  const slack = Math.min(500, half >> 1)
  const head = decoder.decode(bytes.subarray(0, half)).replace(new RegExp(`\n[^\n]{0,${slack}}$|\ufffd$`), '')
  const tail = decoder
    .decode(bytes.subarray(bytes.length - half))
    .replace(new RegExp(`^[^\n]{0,${slack}}\n|^\ufffd+`), '')
  const gap = `${formatCount(text.length - head.length - tail.length)} characters are left out here`
  const where = id
    ? `, after line ${linesIn(head)} of ${linesIn(text.trimEnd())}. read_output has the whole, as output:${id} `
    : '.'
  return `${head}\n[${gap}${where}]\n${tail}`
}

/** The largest whole number up to `most` that fits, or 0. Those that fit must be the smaller ones. */
export function largestFitting(most: number, fits: (tried: number) => boolean): number {
  let [low, high] = [0, Math.floor(most)]
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    if (fits(middle)) low = middle
    else high = middle - 1
  }
  return low
}

/** All that is shown of a result for which there is no room. */
const pointerTo = (id: string): string => `[No room. Use read_output on output:${id} ]`

/** Trims to `maxBytes`, and further until it comes to no more than `room` as it is sent, its note included. */
export function trimToFit(text: string, room: number, maxBytes = room, id?: string): string {
  const usual = trim(text, maxBytes, id)
  if (sentLength(usual) <= room) return usual
  const bytes = largestFitting(Math.min(room, maxBytes), (tried) => sentLength(trim(text, tried, id)) <= room)
  return bytes === 0 && id ? pointerTo(id) : trim(text, bytes, id)
}
