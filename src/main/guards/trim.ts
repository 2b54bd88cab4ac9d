import { formatCount } from '../../shared/format.ts'

/** The most of one result that the model is shown. A page of a file fits. */
export const MAX_RESULT_BYTES = 30_000

const decoder = new TextDecoder()

/** Keeps the start and the end of a bulky text, on whole lines where there are any. */
export function trim(text: string, maxBytes = MAX_RESULT_BYTES): string {
  if (text.length * 3 <= maxBytes) return text
  const bytes = new TextEncoder().encode(text)
  if (bytes.length <= maxBytes) return text
  const half = Math.floor(maxBytes / 2)
  const head = decoder.decode(bytes.subarray(0, half)).replace(/\n[^\n]{0,500}$|\ufffd$/, '')
  const tail = decoder.decode(bytes.subarray(-half)).replace(/^[^\n]{0,500}\n|^\ufffd+/, '')
  return `${head}\n[${formatCount(text.length - head.length - tail.length)} characters are left out here.]\n${tail}`
}
