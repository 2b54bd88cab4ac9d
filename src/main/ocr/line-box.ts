import type { Box } from '../../shared/log/values.ts'
import type { ScanLine } from './messages.ts'

/** Where `line.text.slice(start, end)` stands on the upright page. */
export function boxOf(line: Pick<ScanLine, 'corners' | 'middles'>, start = 0, end = Infinity): Box {
  const { corners, middles } = line
  const [topLeft, topRight, bottomLeft] = corners
  // A neighbour may stand far off, across a gap.
  const reach = ((middles.at(-1) ?? 0) - (middles[0] ?? 0)) / Math.max(1, middles.length - 1) || 1
  const from = start === 0 ? 0 : (middles[start] ?? 0) - reach * 0.7
  const to = end >= middles.length ? 1 : (middles[end - 1] ?? 1) + reach * 0.7
  const span = (axis: 0 | 1): [number, number] => {
    const places = [from, to].flatMap((along) => {
      const top = topLeft[axis] + along * (topRight[axis] - topLeft[axis])
      return [top, top + bottomLeft[axis] - topLeft[axis]].map((place) => Math.min(1, Math.max(0, place)))
    })
    return [Math.min(...places), Math.max(...places)]
  }
  const [[left, right], [top, bottom]] = [span(0), span(1)]
  return [rounded(left), rounded(top), rounded(right - left), rounded(bottom - top)]
}

export const rounded = (fraction: number): number => Math.round(fraction * 1e4) / 1e4
