// Where the print is on a page.
import { cut, median, wholeOf, withFullContrast, type Grey, type Patch } from './grey.ts'
import type { Networks } from './networks.ts'

const MIN_SIDE = 384
const MAX_PIXELS = 6_000_000
/** In the pixels that the detector sees, margin included. Smaller lines run together or are missed. */
const SMALLEST_LINE = 13
const GOOD_LINE = 20
/** The detector's memory grows with what it sees at once. */
const TILE = 1280
const OVERLAP = 64
const IN_LINE = 0.3
const MIN_SCORE = 0.5
/** The detector marks only the core of a line. */
const MARGIN = 1.6

/** Looks at about `pixels` of the page, and at more if its print turns out to be small. */
export async function findLines(networks: Networks, page: Grey, pixels: number): Promise<Patch[]> {
  const { width, height } = page
  const scaleFor = (wanted: number) => Math.sqrt(wanted / (width * height))
  const most = Math.min(3, scaleFor(MAX_PIXELS))
  const scale = Math.min(most, Math.max(scaleFor(pixels), MIN_SIDE / Math.min(width, height)))
  const lines = await linesAt(networks, page, scale)
  const usual = median(lines.map((line) => Math.min(line.width, line.height))) ?? GOOD_LINE / 2 / scale
  if (usual * scale >= SMALLEST_LINE || scale === most) return lines
  return linesAt(networks, page, Math.min(most, GOOD_LINE / usual))
}

async function linesAt(networks: Networks, page: Grey, scale: number): Promise<Patch[]> {
  const sideFor = (side: number) => Math.ceil((side * scale) / 32) * 32
  const [width, height] = [sideFor(page.width), sideFor(page.height)]
  // The patch runs past the page, so that both sides have the same scale.
  const covered = wholeOf({ ...page, width: width / scale, height: height / scale })
  const map = await mapOf(networks, withFullContrast(cut(page, covered, width, height)))
  const cores = coresIn(map, width)
  const skew = median(cores.filter((core) => core.isLong).map(({ angle }) => angle)) ?? 0
  return cores.flatMap(({ points, angle, isLong }) => {
    const core = boundsOf(points, isLong ? angle : skew)
    if (Math.min(core.width, core.height) < 2.5) return []
    const margin = (MARGIN * core.width * core.height) / (core.width + core.height)
    const size = { width: (core.width + margin) / scale, height: (core.height + margin) / scale }
    return [{ x: core.x / scale, y: core.y / scale, angle: core.angle, ...size }]
  })
}

async function mapOf(networks: Networks, picture: Grey): Promise<Float32Array> {
  const map = new Float32Array(picture.width * picture.height)
  for (const [top, height] of tilesAlong(picture.height))
    for (const [left, width] of tilesAlong(picture.width)) {
      const patch = { x: left + width / 2, y: top + height / 2, width, height, angle: 0 }
      const tile = await networks.detect(cut(picture, patch, width, height))
      // Each tile gives way to the one before it for half of their overlap.
      const from = left === 0 ? 0 : OVERLAP / 2
      for (let row = top === 0 ? 0 : OVERLAP / 2; row < height; row++)
        map.set(
          tile.subarray(row * width + from, (row + 1) * width),
          (top + row) * picture.width + left + from,
        )
    }
  return map
}

function* tilesAlong(side: number): Generator<[start: number, length: number]> {
  for (let start = 0; start === 0 || start + OVERLAP < side; start += TILE - OVERLAP)
    yield [start, Math.min(TILE, side - start)]
}

type Point = [number, number]

/** Each island of likely pixels. It empties the map. */
function coresIn(map: Float32Array, width: number) {
  const cores = []
  for (let start = 0; start < map.length; start++) {
    if (map[start]! <= IN_LINE) continue
    const points: Point[] = []
    let score = 0
    for (const waiting = [start]; waiting.length > 0;) {
      const at = waiting.pop()!
      if ((map[at] ?? 0) <= IN_LINE) continue
      const x = at % width
      score += map[at]!
      map[at] = 0
      points.push([x + 0.5, (at - x) / width + 0.5])
      waiting.push(at - width, at + width, x > 0 ? at - 1 : at, x + 1 < width ? at + 1 : at)
    }
    if (score / points.length >= MIN_SCORE) cores.push({ points, ...slantOf(points) })
  }
  return cores
}

/** The angle of the points' main axis from the nearest side of the page. Only a long shape has a sure one. */
function slantOf(points: Point[]): { angle: number; isLong: boolean } {
  const mean = (term: (point: Point) => number) =>
    points.reduce((sum, point) => sum + term(point), 0) / points.length
  const [midX, midY] = [mean(([x]) => x), mean(([, y]) => y)]
  const [xx, yy] = [mean(([x]) => (x - midX) ** 2), mean(([, y]) => (y - midY) ** 2)]
  const xy = mean(([x, y]) => (x - midX) * (y - midY))
  const axis = Math.atan2(2 * xy, xx - yy) / 2
  const quarter = Math.PI / 2
  return {
    angle: axis - Math.round(axis / quarter) * quarter,
    isLong: Math.hypot(2 * xy, xx - yy) > 0.95 * (xx + yy),
  }
}

function boundsOf(points: Point[], angle: number): Patch {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)]
  let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity]
  for (const [x, y] of points) {
    left = Math.min(left, x * cos + y * sin)
    right = Math.max(right, x * cos + y * sin)
    top = Math.min(top, y * cos - x * sin)
    bottom = Math.max(bottom, y * cos - x * sin)
  }
  const [u, v] = [(left + right) / 2, (top + bottom) / 2]
  return { x: u * cos - v * sin, y: u * sin + v * cos, width: right - left, height: bottom - top, angle }
}
