import type { StepMark } from '../../../shared/log/marks.ts'

interface Point {
  step: number
  usd: number
  context: number
  cached: number
}

export const cachedShareOf = ({ context, cached }: Pick<Point, 'context' | 'cached'>): string =>
  `${context > 0 ? Math.floor((cached * 100) / context) : 0}%`

/** At most `most` points after the origin. Each keeps the largest context of its steps, so no peak is lost. */
export function seriesOf(steps: readonly StepMark[], most: number): Point[] {
  const stepsPerPoint = Math.ceil(steps.length / most)
  const points: Point[] = [{ step: 0, usd: 0, context: 0, cached: 0 }]
  steps.forEach(({ step, totalUsd, context, cached }, index) => {
    const place = 1 + Math.floor(index / stepsPerPoint)
    const known = points[place]
    const peak = known && known.context > context ? known : { context, cached }
    points[place] = { ...peak, step, usd: totalUsd }
  })
  return points
}
