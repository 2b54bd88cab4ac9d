import type { StepMark } from '../../shared/state.ts'

export interface Point {
  step: number
  usd: number
  context: number
}

/** At most `most` points after the origin. Each keeps the largest context of its steps, so no peak is lost. */
export function seriesOf(steps: readonly StepMark[], most: number): Point[] {
  const stepsPerPoint = Math.ceil(steps.length / most)
  const points: Point[] = [{ step: 0, usd: 0, context: 0 }]
  steps.forEach(({ step, totalUsd, context }, index) => {
    const place = 1 + Math.floor(index / stepsPerPoint)
    points[place] = { step, usd: totalUsd, context: Math.max(context, points[place]?.context ?? 0) }
  })
  return points
}
