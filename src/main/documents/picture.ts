import { ToolFailure } from '../engine/tool.ts'
import { decoder } from './decoder.ts'
import { isPicture, kindOf } from '../workspace/file-kind.ts'
import { MAX_DOCUMENT_BYTES } from './limits.ts'
import type { PreparedPicture } from './messages.ts'

/** The first page, upright and small enough for the API. Undefined if it is not a picture that can be read. */
export async function preparePicture(
  bytes: Uint8Array,
  signal?: AbortSignal,
): Promise<PreparedPicture | undefined> {
  if (!isPicture(kindOf(bytes)) || bytes.length > MAX_DOCUMENT_BYTES) return undefined
  const request = { bytes, name: 'the picture', range: { offset: 1, column: 1, resultBytes: 0 } }
  try {
    return (await decoder.run('read', request, signal)).pictures?.[0]
  } catch (error) {
    if (error instanceof ToolFailure) return undefined
    throw error
  }
}
