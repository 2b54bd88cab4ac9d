// How text is compared, and the fragments by which the index knows it.
import type { Match } from '../../../shared/views/search.ts'

const GRAM_LENGTH = 3
const EXCERPT = { before: 60, length: 220 }

/** One line, with its accents composed. */
export const plain = (text: string): string =>
  text
    .normalize()
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim()

const foldedCharacters = new Map<string, string>()

function foldCharacter(character: string): string {
  const bare = character
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize()
  const folded = bare.toLowerCase().replace('ς', 'σ').replace('’', "'")
  const result = folded.length === character.length && folded !== ' ' ? folded : character
  foldedCharacters.set(character, result)
  return result
}

/** Plain text without case or accents. Its length is kept, so that a place in one is a place in the other. */
export function fold(text: string): string {
  return text
    .replace(/\P{ASCII}/gu, (character) => foldedCharacters.get(character) ?? foldCharacter(character))
    .toLowerCase()
}

/** What must all be found: each word, or each stretch in double quotes. */
export function termsOf(query: string): string[] {
  const terms = [...fold(plain(query)).matchAll(/(?<!\S)["“]([^"“”]+)["”](?!\S)|\S+/g)]
  return [...new Set(terms.map(([word, phrase]) => phrase?.trim() || word))]
}

/**
 * FTS5 would split a token at punctuation and cannot take half of a surrogate pair, so letters stand in for
 * both. A clash costs only a look at an event that does not match.
 */
function wordsOf(folded: string): Set<string> {
  const standIn = (unit: string): string => String.fromCharCode(0x100 + (unit.charCodeAt(0) % 0x400))
  return new Set(folded.replace(/[^a-z0-9 \u0080-\ud7ff\ue000-\ufffd]/g, standIn).split(' '))
}

/** Every stretch of one to three characters. FTS5's own trigrams could not find `61` or `東京`. */
export function addGrams(grams: Set<string>, folded: string): void {
  for (const word of wordsOf(folded)) {
    for (let start = 0; start < word.length; start++) {
      // A gram that is known has had its beginnings added.
      for (let end = Math.min(word.length, start + GRAM_LENGTH); end > start; end--) {
        const gram = word.slice(start, end)
        if (grams.has(gram)) break
        grams.add(gram)
      }
    }
  }
}

/** The grams that any text with these terms must have. */
export function gramsOfTerms(terms: readonly string[]): string[] {
  const grams = [...wordsOf(terms.join(' '))].flatMap((word) =>
    Array.from({ length: Math.max(1, word.length - GRAM_LENGTH + 1) }, (_, start) =>
      word.slice(start, start + GRAM_LENGTH),
    ),
  )
  return [...new Set(grams)]
}

function marksIn(folded: string, terms: readonly string[]): Match['marks'] {
  const marks: Match['marks'] = []
  for (let at = 0; at < folded.length; at++) {
    const end = at + Math.max(0, ...terms.map((term) => (folded.startsWith(term, at) ? term.length : 0)))
    if (end === at) continue
    const last = marks.at(-1)
    if (last && last[1] >= at) last[1] = Math.max(last[1], end)
    else marks.push([at, end])
  }
  return marks
}

const isAscii = (text: string): boolean => Buffer.byteLength(text) === text.length

/** A quick test that is false only for a text without the terms. Most texts that the index wrongly names fail it. */
export function sieveFor(terms: readonly string[]): (text: string) => boolean {
  const patterns = terms.map(
    (term) => new RegExp(term.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' ', '\\s+'), 'i'),
  )
  return (text) => !isAscii(text) || patterns.every((pattern) => pattern.test(text))
}

/** The text around the terms, or null unless it has them all. */
export function excerptOf(whole: string, terms: readonly string[]): Pick<Match, 'excerpt' | 'marks'> | null {
  const text = plain(whole)
  const folded = fold(text)
  if (!terms.every((term) => folded.includes(term))) return null
  const longest = terms.reduce((a, b) => (b.length > a.length ? b : a))
  const at = folded.indexOf(folded.includes(terms.join(' ')) ? terms.join(' ') : longest)
  const start = Math.max(0, at - EXCERPT.before)
  const end = Math.max(start + EXCERPT.length, at + longest.length)
  const excerpt = `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`.replace(
    /\p{Surrogate}/gu,
    '',
  )
  return { excerpt, marks: marksIn(fold(excerpt), terms) }
}
