// One request and its whole answer, unpacked and within a size.
import type { IncomingHttpHeaders } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { promisify } from 'node:util'
import zlib from 'node:zlib'
import { codeOf } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { TooMuch, metered } from '../../shared/text/stream-meter.ts'
import { sendOnce, type Outgoing } from './http.ts'

const MAX_RESPONSE_BYTES = 25_000_000

const TOO_LARGE = `the response is over ${formatBytes(MAX_RESPONSE_BYTES)}; ask for less at a time`
const UNPACKERS = new Map([
  ['gzip', promisify(zlib.unzip)],
  ['x-gzip', promisify(zlib.unzip)],
  ['deflate', promisify(zlib.unzip)],
  ['br', promisify(zlib.brotliDecompress)],
])

export interface Answer {
  status: number
  headers: IncomingHttpHeaders
  /** Decompressed. */
  body: Buffer
}

/** `onStatus` hears the status even if the body then fails. */
export async function exchange(request: Outgoing, onStatus?: (status: number) => void): Promise<Answer> {
  const response = await sendOnce(request)
  const status = response.statusCode ?? 0
  onStatus?.(status)
  try {
    const packed = await buffer(metered(response, { bytes: MAX_RESPONSE_BYTES }))
    // A body that ends with its connection looks whole when the abort was what closed it.
    request.signal?.throwIfAborted()
    return {
      status,
      headers: response.headers,
      body: await unpack(packed, response.headers['content-encoding']),
    }
  } catch (error) {
    throw error instanceof TooMuch ? new Error(TOO_LARGE) : error
  } finally {
    response.destroy()
  }
}

async function unpack(packed: Buffer, encodings = ''): Promise<Buffer> {
  const names = encodings.toLowerCase().match(/[^\s,]+/g) ?? []
  const [name, ...more] = names.filter((one) => !/^(identity|none|utf-?8|binary)$/.test(one))
  if (name === undefined || packed.length === 0) return packed
  const unpacker = UNPACKERS.get(name)
  if (!unpacker || more.length > 0)
    throw new Error('the response is compressed in a way that was not asked for')
  try {
    return await unpacker(packed, { maxOutputLength: MAX_RESPONSE_BYTES })
  } catch (error) {
    const isLarge = codeOf(error) === 'ERR_BUFFER_TOO_LARGE'
    throw new Error(isLarge ? TOO_LARGE : 'the compressed response is damaged', { cause: error })
  }
}
