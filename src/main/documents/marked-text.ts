// How the look of text is written down where it changes the meaning, the same for every format.
import { clip } from '../../shared/text/format.ts'

/** From the outermost to the innermost. */
const MARKS = [
  'deleted',
  'inserted',
  'hidden',
  'placeholder',
  'default',
  'choice',
  'struck out',
  'raised',
  'lowered',
] as const
export type Mark = (typeof MARKS)[number]

export interface Look {
  marks: Mark[]
  link?: string | undefined
}

export interface Piece extends Look {
  text: string
}

export const PLAIN: Look = { marks: [] }
export const EMPTY_FIELD = '[empty field]'

export const box = (isTicked: boolean) => (isTicked ? '[x]' : '[ ]')

export function withMarks<T extends Look>(look: T, ...marks: (Mark | false | undefined)[]): T {
  return { ...look, marks: [...look.marks, ...marks.filter((mark) => typeof mark === 'string')] }
}

/** Stands for what is not text, such as a picture, so it is neither raised nor lowered. */
export function sign(text: string, { marks, link }: Look): Piece {
  return { text, link, marks: marks.filter((mark) => mark !== 'raised' && mark !== 'lowered') }
}

export function labelled(label: string, text = ''): string {
  return text.trim() === '' ? `[${label}]` : `[${label}: ${text.trim()}]`
}

export function commentLine(label: string, author: string | undefined, text: string, about = ''): string {
  const on = about.trim() && ` on "${clip(about.trim(), 80)}"`
  return labelled(`${label}${author ? ` by ${author}` : ''}${on}`, text)
}

/** A paragraph or row, then its notes and text boxes, each on a line of its own. */
export const withAsides = (text: string, asides: string[]): string =>
  [...(text === '' ? [] : [text.replace(/\n$/, '')]), ...asides].map((line) => `${line}\n`).join('')

/** Programs split a word into pieces anywhere, so neighbours that look alike share one mark. */
export function textOfPieces(pieces: Piece[]): string {
  const shown = pieces.filter(({ text }) => text !== '')
  return stretches(shown, ({ link }) => link)
    .map(([link, stretch]) => {
      const text = marked(stretch, 0)
      const isPlain = !link || [text.trim(), `mailto:${text.trim()}`].includes(link)
      return isPlain ? text : around(text, (words) => `[${words}](${link})`)
    })
    .join('')
}

function marked(pieces: Piece[], depth: number): string {
  const mark = MARKS[depth]
  if (!mark || pieces.every(({ marks }) => marks.length === 0)) return pieces.map(({ text }) => text).join('')
  return stretches(pieces, ({ marks }) => marks.includes(mark))
    .map(([isMarked, stretch]) => {
      const text = marked(stretch, depth + 1)
      if (!isMarked) return text
      if (mark === 'deleted' && text.trim() === '') return ''
      if (mark === 'raised') return around(text, (words) => `^(${words})`)
      if (mark === 'lowered') return around(text, (words) => `_(${words})`)
      return around(text, (words) => labelled(mark, words))
    })
    .join('')
}

/** Leaves the spaces at each end outside. */
function around(text: string, wrap: (words: string) => string): string {
  const words = text.trim()
  if (words === '') return text
  const start = text.length - text.trimStart().length
  return text.slice(0, start) + wrap(words) + text.slice(start + words.length)
}

function stretches<Key>(pieces: Piece[], keyOf: (piece: Piece) => Key): [Key, Piece[]][] {
  const found: [Key, Piece[]][] = []
  for (const piece of pieces) {
    const last = found.at(-1)
    if (last && last[0] === keyOf(piece)) last[1].push(piece)
    else found.push([keyOf(piece), [piece]])
  }
  return found
}
