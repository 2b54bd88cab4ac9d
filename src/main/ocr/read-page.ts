// From a page's pixels to its lines, whichever way up it was scanned.
import { Unreadable } from '../documents/messages.ts'
import { findLines } from './find-lines.ts'
import { median, pointIn, turned, type Grey, type Patch } from './grey.ts'
import { boxOf, rounded } from './line-box.ts'
import type { Look, Reading, ScanLine } from './messages.ts'
import type { Networks } from './networks.ts'
import { readLine, type LineText, type Manner } from './read-line.ts'

/** The second differs in all that decides a misreading: where lines are cut, and how their print is sampled. */
const LOOKS: Record<Look, Manner & { pixels: number }> = {
  first: { pixels: 500_000, stretch: 0.75, ink: 1 },
  second: { pixels: 1_100_000, stretch: 1.1, ink: 2.5 },
}
const MAX_LINES = 1500
/** Less sure than this is a logo, a stain or a barcode. */
const MIN_CONFIDENCE = 0.5
const TRIAL_LINES = 8
/** In characters. */
const CLEAR_LEAD = 12
/** In heights. */
const TRIAL_LENGTH = 7

export async function readPage(
  networks: Networks,
  scanned: Grey,
  look: Look,
): Promise<Omit<Reading, 'pages'>> {
  const { pixels } = LOOKS[look]
  const found = await findLines(networks, scanned, pixels)
  const turn = await turnOf(networks, scanned, found)
  const page = turn === 0 ? scanned : turned(scanned, turn)
  // The detector does best on upright print.
  const patches = turn === 0 ? found : await findLines(networks, page, pixels)
  if (patches.length > MAX_LINES) throw new Unreadable(`a page has over ${MAX_LINES} stretches of print`)
  const lines: ScanLine[] = []
  for (const [row, inRow] of rowsOf(patches).entries())
    for (const patch of inRow) {
      const read = await readLine(networks, page, patch, LOOKS[look])
      if (read.confidence >= MIN_CONFIDENCE) lines.push(placed(read, row, patch, page))
    }
  return { turn, lines }
}

/** The shapes of the lines say whether the page lies on its side, and reading a few both ways says the rest. */
async function turnOf(networks: Networks, page: Grey, found: Patch[]): Promise<number> {
  const isSideways = found.reduce((sum, { width, height }) => sum + height - width, 0) > 0
  const trials = found
    .map((patch) => (isSideways ? { ...patch, width: patch.height, height: patch.width } : patch))
    .toSorted((one, other) => other.width / other.height - one.width / one.height)
    .slice(0, TRIAL_LINES)
  const sureCharacters = async ({ width, angle, ...patch }: Patch, turn: number) => {
    const part = { width: Math.min(width, TRIAL_LENGTH * patch.height), angle: angle - (turn * Math.PI) / 2 }
    const { confidences } = await readLine(networks, page, { ...patch, ...part }, LOOKS.first)
    return confidences.reduce((sum, odds) => sum + odds ** 4, 0)
  }
  const turn = isSideways ? 1 : 0
  let lead = 0
  for (const trial of trials) {
    lead += (await sureCharacters(trial, turn)) - (await sureCharacters(trial, turn + 2))
    if (Math.abs(lead) >= CLEAR_LEAD) break
  }
  return lead >= 0 ? turn : turn + 2
}

/** From the top down and from left to right, along the page's skew. */
function rowsOf(patches: Patch[]): Patch[][] {
  const skew = median(patches.map(({ angle }) => angle)) ?? 0
  const depth = ({ x, y }: Patch) => y * Math.cos(skew) - x * Math.sin(skew)
  const rows: Patch[][] = []
  for (const patch of patches.toSorted((one, other) => depth(one) - depth(other))) {
    const row = rows.at(-1) ?? []
    const [first] = row
    if (first && depth(patch) - depth(first) < Math.min(first.height, patch.height) / 2) row.push(patch)
    else rows.push([patch])
  }
  return rows.map((row) => row.toSorted((one, other) => one.x - other.x))
}

function placed(read: LineText, row: number, patch: Patch, page: Grey): ScanLine {
  const corner = (along: number, down: number): [number, number] => {
    const [x, y] = pointIn(patch, along, down)
    return [rounded(x / page.width), rounded(y / page.height)]
  }
  const corners: ScanLine['corners'] = [corner(0, 0), corner(1, 0), corner(0, 1)]
  return { ...read, row, corners, box: boxOf({ corners, middles: read.middles }) }
}
