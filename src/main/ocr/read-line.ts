// What one line of print says.
import { cut, withFullContrast, type Grey, type Patch } from './grey.ts'
import { rounded } from './line-box.ts'
import type { ScanLine } from './messages.ts'
import { LINE_HEIGHT, type Networks } from './networks.ts'

const MIN_WIDTH = 32
const MAX_WIDTH = 3200
/** In pixels a character. A step is 8. */
const MIN_PITCH = 12.5
const ROOMY = 1.25

export type LineText = Pick<ScanLine, 'text' | 'confidence' | 'confidences' | 'middles'>

export interface Manner {
  /** Widens or narrows the print. The time taken goes with the width. */
  stretch: number
  /** Above 1, it darkens faint strokes. */
  ink: number
}

export async function readLine(
  networks: Networks,
  page: Grey,
  patch: Patch,
  { stretch, ink }: Manner,
): Promise<LineText> {
  const natural = (stretch * LINE_HEIGHT * patch.width) / patch.height
  const width = Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, Math.ceil(natural / 8) * 8))
  const odds = await networks.recognise(withFullContrast(cut(page, patch, width, LINE_HEIGHT), ink))
  const marks = marksIn(odds, networks.characters)
  // A repeat needs an empty step between its two characters, so in crowded print 1180 reads as 180.
  const isCrowded = width < marks.length * MIN_PITCH && marks.some(({ text }) => /\d/.test(text))
  if (isCrowded && stretch < ROOMY) return readLine(networks, page, patch, { stretch: ROOMY, ink })
  const perIndex = (key: 'odds' | 'middle') =>
    marks.flatMap((mark) => mark.text.split('').map(() => rounded(mark[key])))
  return {
    text: marks.map(({ text }) => text).join(''),
    confidence: rounded(marks.reduce((sum, mark) => sum + mark.odds, 0) / (marks.length || 1)),
    confidences: perIndex('odds'),
    middles: perIndex('middle'),
  }
}

/** The likeliest character of each step. One that lasts for several steps counts once. */
function marksIn(odds: Float32Array, characters: string[]) {
  const steps = odds.length / characters.length
  const marks: { text: string; odds: number; middle: number }[] = []
  for (let step = 0, before = 0; step < steps; step++) {
    const all = odds.subarray(step * characters.length, (step + 1) * characters.length)
    let best = 0
    for (let index = 1; index < all.length; index++) if (all[index]! > all[best]!) best = index
    // The networks know Chinese too, and now and then give its wide forms of digits and punctuation.
    const text = characters[best]!.normalize('NFKC')
    if (best !== 0 && best !== before) marks.push({ text, odds: all[best]!, middle: (step + 0.5) / steps })
    else if (best !== 0) marks.at(-1)!.odds = Math.max(marks.at(-1)!.odds, all[best]!)
    before = best
  }
  const isPrint = ({ text }: { text: string }) => text.trim() !== ''
  return marks.slice(Math.max(0, marks.findIndex(isPrint)), marks.findLastIndex(isPrint) + 1)
}
