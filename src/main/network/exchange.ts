// One request and its answer. Not fetch, which can send a request again unasked and hides whether it went.
import http, { type IncomingHttpHeaders, type IncomingMessage } from 'node:http'
import https from 'node:https'
import { promisify } from 'node:util'
import zlib from 'node:zlib'
import { codeOf } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'

export const MAX_RESPONSE_BYTES = 25_000_000

const TOO_LARGE = `the response is over ${formatBytes(MAX_RESPONSE_BYTES)}; ask for less at a time`
const UNPACKERS = new Map([
  ['gzip', promisify(zlib.unzip)],
  ['x-gzip', promisify(zlib.unzip)],
  ['deflate', promisify(zlib.unzip)],
  ['br', promisify(zlib.brotliDecompress)],
])

export interface Outgoing {
  method: string
  url: URL
  headers: Record<string, string>
  body: string | undefined
}

export interface Answer {
  status: number
  headers: IncomingHttpHeaders
  /** Decompressed. */
  body: Buffer
}

/** Until `onConnected` is called, nothing of the request has left. */
export async function exchange(
  request: Outgoing,
  signal: AbortSignal,
  onConnected: () => void,
): Promise<Answer> {
  const { method, url, headers, body } = request
  const isSecure = url.protocol === 'https:'
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    // A connection of its own: one kept from earlier may have been closed, which would look like a lost request.
    const sending = (isSecure ? https : http).request(url, { method, headers, signal, agent: false }, resolve)
    sending.on('socket', (socket) => socket.once(isSecure ? 'secureConnect' : 'connect', onConnected))
    sending.on('error', reject)
    sending.on('close', () => reject(new Error('the server closed the connection without an answer')))
    sending.end(body)
  })
  try {
    const packed = await readCapped(response)
    // A body that ends with its connection looks whole when the abort was what closed it.
    signal.throwIfAborted()
    return {
      status: response.statusCode ?? 0,
      headers: response.headers,
      body: await unpack(packed, response.headers['content-encoding']),
    }
  } finally {
    response.destroy()
  }
}

async function readCapped(response: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of response) {
    size += chunk.length
    if (size > MAX_RESPONSE_BYTES) throw new Error(TOO_LARGE)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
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
