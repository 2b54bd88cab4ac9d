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
  const tail = decoder.decode(bytes.subarray(-half)).replace(new RegExp(`^[^\n]{0,${slack}}\n|^\ufffd+`), '')
  const gap = `${formatCount(text.length - head.length - tail.length)} characters are left out here`
  const where = id
    ? `, after line ${linesIn(head)} of ${linesIn(text.trimEnd())}. read_output has the whole, as output:${id} `
    : '.'
  return `${head}\n[${gap}${where}]\n${tail}`
}
