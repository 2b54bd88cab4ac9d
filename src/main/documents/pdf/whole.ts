import { pdfStart } from '../../workspace/file-kind.ts'
import { cutShort } from '../messages.ts'

const TAIL_BYTES = 64_000

/** A copy from the header on. The libraries would make do with half a file, and say nothing. */
export function wholePdf(bytes: Uint8Array): Uint8Array {
  if (!Buffer.from(bytes.subarray(-TAIL_BYTES)).includes('%%EOF')) throw cutShort()
  return new Uint8Array(bytes.subarray(pdfStart(bytes)))
}
