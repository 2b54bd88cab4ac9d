// Matches `METHOD address` patterns. The method may be left out, for any.
import { fitsWildcard } from './rule.ts'

interface Request {
  method: string
  url: string
}

export const READ_METHODS = new Set(['GET', 'HEAD'])

function split(pattern: string): Request {
  const [, method = '*', url = pattern] = /^([A-Za-z*]+)(?:\s+(.*)|$)/s.exec(pattern) ?? []
  return { method: method.toUpperCase(), url: url === pattern && method !== '*' ? '*' : url }
}

export function allowsRequest(pattern: string, request: Request): boolean {
  const { method, url } = split(pattern)
  return (
    fitsWildcard(method, request.method) &&
    [url, `${url}/`].some((spelling) => fitsWildcard(spelling, request.url))
  )
}

const MAX_DECODINGS = 3

/** As the most forgiving server would read it. */
function loosely(url: string): string {
  let decoded = url
  for (let round = 0; round < MAX_DECODINGS; round++) {
    decoded = decoded.replace(/%([0-7][0-9a-f])/gi, (_escape, hex: string) =>
      String.fromCharCode(Number.parseInt(hex, 16)),
    )
  }
  return decoded
    .replaceAll('\\', '/')
    .replace(/;[^/?]*/g, '')
    .replace(/(?<!:)\/(\.?\/)+/g, '/')
    .toLowerCase()
}

/** For deny and ask: a query, a trailing slash, an escape or a capital does not get round it. */
export function catchesRequest(pattern: string, request: Request): boolean {
  const { method, url } = split(pattern)
  const whole = loosely(request.url)
  const bare = whole.replace(/\/?([?#;].*)?$/s, '')
  return (
    fitsWildcard(method, request.method) &&
    [whole, bare, `${bare}/`].some((spelling) => fitsWildcard(loosely(url), spelling))
  )
}
