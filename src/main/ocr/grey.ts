// A page as shades of grey, and the one way in which it is scaled, turned and cut.
export interface Grey {
  data: Uint8Array
  width: number
  height: number
}

/** A rectangle around the point (x, y), turned clockwise by `angle` radians. */
export interface Patch {
  x: number
  y: number
  width: number
  height: number
  angle: number
}

export const wholeOf = ({ width, height }: Grey): Patch => ({
  x: width / 2,
  y: height / 2,
  width,
  height,
  angle: 0,
})

/** `along` and `down` run from 0 to 1 across the patch. */
export function pointIn(
  { x, y, width, height, angle }: Patch,
  along: number,
  down: number,
): [number, number] {
  const [u, v] = [(along - 0.5) * width, (down - 0.5) * height]
  return [x + u * Math.cos(angle) - v * Math.sin(angle), y + u * Math.sin(angle) + v * Math.cos(angle)]
}

/** The patch, stretched to a size. Shrinking takes several samples a pixel, or thin strokes would vanish. */
export function cut(page: Grey, patch: Patch, width: number, height: number): Grey {
  const samples = (ratio: number) => Math.max(1, Math.ceil(ratio - 0.25))
  const [across, down] = [samples(patch.width / width), samples(patch.height / height)]
  const step = patch.width / width / across
  const [stepX, stepY] = [step * Math.cos(patch.angle), step * Math.sin(patch.angle)]
  const data = new Uint8Array(width * height)
  const sums = new Float32Array(width)
  for (let row = 0; row < height; row++) {
    sums.fill(0)
    for (let part = 0; part < down; part++) {
      let [x, y] = pointIn(patch, 0.5 / width / across, (row + (part + 0.5) / down) / height)
      for (let column = 0; column < width; column++)
        for (let sample = 0; sample < across; sample++, x += stepX, y += stepY)
          sums[column]! += shadeAt(page, x - 0.5, y - 0.5)
    }
    for (let column = 0; column < width; column++)
      data[row * width + column] = sums[column]! / (across * down) + 0.5
  }
  return { data, width, height }
}

function shadeAt({ data, width, height }: Grey, x: number, y: number): number {
  const [inX, inY] = [Math.min(width - 1, Math.max(0, x)), Math.min(height - 1, Math.max(0, y))]
  const left = inX | 0
  const top = inY | 0
  const at = top * width + left
  const right = left + 1 < width ? 1 : 0
  const below = top + 1 < height ? width : 0
  const upper = data[at]! + (data[at + right]! - data[at]!) * (inX - left)
  const lower = data[at + below]! + (data[at + below + right]! - data[at + below]!) * (inX - left)
  return upper + (lower - upper) * (inY - top)
}

/** By quarter turns clockwise. */
export function turned(page: Grey, turn: number): Grey {
  const [width, height] = turn % 2 === 1 ? [page.height, page.width] : [page.width, page.height]
  return cut(page, { ...wholeOf(page), width, height, angle: (-turn * Math.PI) / 2 }, width, height)
}

/** The darkest print becomes black, and grey paper white. An `ink` above 1 darkens the shades between. */
export function withFullContrast(picture: Grey, ink = 1): Grey {
  const sorted = picture.data.toSorted()
  const [dark, light] = [sorted[sorted.length >> 7]!, sorted[sorted.length - 1 - (sorted.length >> 4)]!]
  // Blank paper must not be stretched into noise.
  const range = Math.max(light - dark, 64)
  const shades = Uint8Array.from(
    { length: 256 },
    (_, shade) => 255 * Math.min(1, Math.max(0, 1 - (light - shade) / range)) ** ink,
  )
  return { ...picture, data: picture.data.map((shade) => shades[shade]!) }
}

export const median = (values: number[]): number | undefined =>
  values.toSorted((one, other) => one - other)[values.length >> 1]
