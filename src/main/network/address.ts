// Which listed place an address belongs to, however it is spelled.

/** Rounds of percent-decoding that a chain of proxies and servers might apply. */
const MAX_DECODINGS = 4
const ESCAPE = /%([\da-f]{2})/gi

const characterOf = (hex: string) => String.fromCharCode(Number.parseInt(hex, 16))

/** The one spelling that is matched, shown and sent. Nothing if the text is not an address. */
export function normalAddress(text: string, base?: URL): URL | undefined {
  const url = URL.parse(text, base?.href)
  if (!url) return undefined
  const normalEscapes = (part: string) =>
    part.replaceAll(ESCAPE, (escape, hex: string) =>
      /[\w.~-]/.test(characterOf(hex)) ? characterOf(hex) : escape.toUpperCase(),
    )
  url.pathname = normalEscapes(url.pathname)
  url.search = normalEscapes(url.search)
  url.hash = ''
  return url
}

export const hasCredentials = (url: URL): boolean => url.username !== '' || url.password !== ''

/** The origin and path, without a last slash: equal for two entries that list the same place. */
export const placeOf = (url: URL): string => url.origin + url.pathname.replace(/\/$/, '')

/** The most specific of the places that hold `url`, provided that every way to read its path agrees. */
export function placeHolding<Place extends { base: URL }>(places: Place[], url: URL): Place | undefined {
  if (!/^https?:$/.test(url.protocol) || hasCredentials(url)) return undefined
  const holding = (namesOf: (path: string) => string[] | undefined) => {
    const names = namesOf(url.pathname)
    return places
      .filter(({ base }) => base.origin === url.origin)
      .filter(({ base }) => names && namesOf(base.pathname)?.every((name, index) => name === names[index]))
      .toSorted((a, b) => literalNames(b.base.pathname).length - literalNames(a.base.pathname).length)[0]
  }
  const place = holding(literalNames)
  return place === holding(looseNames) ? place : undefined
}

function literalNames(path: string): string[] {
  return path.replace(/\/$/, '').split('/').slice(1)
}

/** The path as the most forgiving server would read it. Nothing if that server could climb out of it. */
function looseNames(path: string): string[] | undefined {
  let decoded = path
  for (let round = 0; decoded.search(ESCAPE) >= 0; round++) {
    if (round === MAX_DECODINGS) return undefined
    decoded = decoded.replaceAll(ESCAPE, (_escape, hex: string) => characterOf(hex))
  }
  // Some servers end a name at one of these, and some accept overlong UTF-8 for a dot or a slash.
  const names = decoded.split(/[/\\]/).map((name) => name.replace(/[;?#\0].*/s, '').trim())
  if (names.includes('..') || /[\xc0\xc1][\x80-\xbf]/.test(decoded)) return undefined
  return names.filter((name) => name !== '' && name !== '.').map((name) => name.toLowerCase())
}
