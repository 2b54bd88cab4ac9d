// What a number format says about a number's meaning, apart from how it rounds, groups and colours it.
import { format as formatted } from 'numfmt'

export interface FormatParts {
  kind: 'number' | 'day' | 'time' | 'elapsed'
  /** A currency or a unit. */
  before: string
  after: string
  isPercent: boolean
  /** Padded with zeros to this many. */
  wholeDigits: number
  /** Only for a format that makes something else of the number, such as a phone number, thousands or "Yes". */
  shown?: (value: number) => string
}

const TOKENS = /"[^"]*"?|\[[^\]]*\]|[\\_*].|general|e[+-]|am\/pm|a\/p|[^]/giu
/** As some editions write it. */
const GENERAL = /^(standard|G\/標準|G\/通用格式|G\/표준)/i
const PLACE = /^([0#?@]|general)$/i
const MEANING = /[\p{L}\p{N}\p{Sc}\p{So}%‰°"'′″]/u
const NUMBER: FormatParts = { kind: 'number', before: '', after: '', isPercent: false, wholeDigits: 1 }

const known = new Map<string, FormatParts[]>()

export function formatParts(format: string, value: number): FormatParts {
  let sections = known.get(format)
  if (!sections) known.set(format, (sections = sectionsOf(format)))
  return sections[value < 0 ? 1 : value === 0 ? 2 : 0] ?? sections[0] ?? NUMBER
}

function sectionsOf(format: string): FormatParts[] {
  const sections: string[][] = [[]]
  for (const token of format.replace(GENERAL, 'General').match(TOKENS) ?? []) {
    if (token === ';') sections.push([])
    else sections.at(-1)?.push(token)
  }
  const shown = (value: number) => formatted(format, value, { throws: false, nbsp: false }).trim()
  const parts = sections.filter((tokens) => !tokens.includes('@')).map((tokens) => partsOf(tokens, shown))
  const dated = parts.find(({ kind }) => kind !== 'number')
  if (dated) return [dated]
  // With conditions of its own, the sign no longer picks the section.
  const isConditional = sections.flat().some((token) => /^\[[<>=]/.test(token))
  const differs = parts.some((each) => JSON.stringify(each) !== JSON.stringify(parts[0]))
  return isConditional && differs ? [{ ...NUMBER, shown }] : parts
}

function kindOf(tokens: string[]): FormatParts['kind'] {
  const has = (pattern: RegExp) => tokens.some((token) => pattern.test(token))
  if (has(/^\[(h+|m+|s+)\]$/i)) return 'elapsed'
  // Some programs leave a unit unquoted, as in 0.0 m, and a time may end in zeros, as in hh:mm:00.
  const bare = tokens.filter((token) => token.length === 1).join('')
  if (has(/^general$/i) || (/[#?]|(^|[^.,0])0/.test(bare) && !/yy|h:m/i.test(bare))) return 'number'
  if (has(/^[dye]$/i)) return 'day'
  if (has(/^[hs]$/i)) return 'time'
  return has(/^m$/i) ? 'day' : 'number'
}

function literalOf(token: string): string {
  if (token.startsWith('"')) return token.replaceAll('"', '')
  if (token.startsWith('[')) return /^\[\$([^\]-]*)/.exec(token)?.[1] ?? ''
  if (token.startsWith('\\')) return token.slice(1)
  return /^([_*].|[.,]|e[+-])$/iu.test(token) || PLACE.test(token) ? '' : token
}

function partsOf(tokens: string[], shown: (value: number) => string): FormatParts {
  const kind = kindOf(tokens)
  if (kind !== 'number') return { ...NUMBER, kind }
  const first = tokens.findIndex((token) => PLACE.test(token))
  const last = tokens.findLastIndex((token) => PLACE.test(token))
  const textOf = (from: number, to?: number) => tokens.slice(from, to).map(literalOf).join('')
  if (first < 0) return MEANING.test(textOf(0)) ? { ...NUMBER, shown } : NUMBER
  const digits = tokens.slice(first, last + 1).join('')
  const isFraction = tokens.includes('/') && digits.includes('?')
  const isScaled = tokens[last + 1] === ',' || digits.includes(',.')
  const [before, after] = [
    textOf(0, first),
    isFraction ? textOf(last + 1).replace(/^\/\d+/, '') : textOf(last + 1),
  ]
  const isGrouped = digits.startsWith('#') && !/[^\s,']/.test(textOf(first, last))
  const isPattern = !isFraction && !isGrouped && textOf(first, last) !== ''
  if (isScaled || isPattern || /\d$/.test(before) || /^\d/.test(after)) return { ...NUMBER, shown }
  // Brackets and a minus stand for the sign, which the number itself now carries.
  const meant = (text: string) => (MEANING.test(text) ? text.replace(/\s+/g, ' ') : '')
  return {
    kind,
    before: meant(before.replace(/^[\s(+−-]+|\($|(?<=\p{Sc}\s*)[+−-]$/gu, '')),
    after: meant(after.replace(/^\)|[\s+−-]+$/g, '').replace(/^([^(]*)\)$/, '$1')),
    isPercent: tokens.includes('%'),
    wholeDigits: /^0+/.exec(digits)?.[0].length ?? 1,
  }
}
