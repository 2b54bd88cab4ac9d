// Ways in which two texts differ and yet look the same. None of them adds or takes away a line.
import { codePointLabel, formatList } from '../../shared/text/format.ts'

interface Likeness {
  name: string
  fold(text: string): string
  /** The characters to name, since they cannot be told by sight. */
  signs?: RegExp
}

const swapping = (name: string, signs: RegExp, plain: string): Likeness => ({
  name,
  signs,
  fold: (text) => text.replace(signs, plain),
})

const LIKENESSES: Likeness[] = [
  { name: 'how accents are stored', fold: (text) => text.normalize('NFC') },
  { name: 'case', fold: (text) => text.toLowerCase() },
  swapping('a no-break or other special space', /(?! )\p{Zs}/gu, ' '),
  swapping('an invisible character', /[\u00ad\u200b\u2060\ufeff]/g, ''),
  swapping('a curly apostrophe', /[‘’‚ʼ]/g, "'"),
  swapping('a curly quote', /[“”„]/g, '"'),
  swapping('a long dash', /[\u2010-\u2015\u2212]/g, '-'),
  {
    name: 'indentation or spacing',
    fold: (text) => text.replace(/[ \t]+/g, ' ').replace(/^ | $/gm, ''),
  },
]

const foldedBy = (likenesses: Likeness[], text: string): string =>
  likenesses.reduce((result, likeness) => likeness.fold(result), text)

export const folded = (text: string): string => foldedBy(LIKENESSES, text)

/** What keeps `typed` from being found in `real`, such as `case and a curly quote (U+201C)`. */
export function differences(real: string, typed: string): string {
  const needed = LIKENESSES.filter((likeness) => {
    const others = LIKENESSES.filter((other) => other !== likeness)
    return !foldedBy(others, real).includes(foldedBy(others, typed))
  })
  const names = needed.map(({ name, signs }) => {
    const labels = [...new Set(signs && (real + typed).match(signs))].map(codePointLabel)
    return labels.length > 0 ? `${name} (${labels.join(', ')})` : name
  })
  return formatList(names) || 'spacing'
}

/** The first whole lines of `text` that hold something like `typed`. Line ends in both are `\n`. */
export function linesLike(text: string, typed: string): { line: number; text: string } | undefined {
  const [plain, sought] = [folded(text), folded(typed).trim()]
  const at = sought === '' ? -1 : plain.indexOf(sought)
  if (at < 0) return undefined
  const line = plain.slice(0, at).split('\n').length
  const last = line - 1 + sought.split('\n').length
  return {
    line,
    text: text
      .split('\n', last)
      .slice(line - 1)
      .join('\n'),
  }
}
