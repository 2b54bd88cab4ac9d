import { memo } from 'react'
import { Area, AreaChart, ReferenceLine, XAxis, YAxis } from 'recharts'
import type { StepMark } from '../../../shared/log/marks.ts'
import { seriesOf } from './series.ts'

const MOST_POINTS = 160
const MARGIN = { top: 3, right: 0, bottom: 0, left: 0 }
const SPEND = [{ measure: 'usd', colour: 'var(--bar)', line: 1.5, fill: 0.12 }]
const CONTEXT = [
  { measure: 'cached', colour: 'var(--violet)', line: 0, fill: 0.25 },
  { measure: 'context', colour: 'var(--violet)', line: 1.5, fill: 0.06 },
]

interface ChartsProps {
  steps: StepMark[]
  /** Null only keeps their places. */
  count: number | null
  contextLimit: number | undefined
}

/** `steps` grows in place, so `count` is what says that there is more to draw. */
export const Charts = memo(function Charts({ steps, count, contextLimit }: ChartsProps) {
  const charts = [{ areas: SPEND }, { areas: CONTEXT, limit: contextLimit }]
  if (count === null) return charts.map((_, place) => <div key={place} className="chart" />)
  const points = seriesOf(steps.slice(0, count), MOST_POINTS)
  return charts.map(({ areas, limit }, place) => (
    <div key={place} className="chart" aria-hidden>
      <AreaChart
        responsive
        width="100%"
        height="100%"
        data={points}
        margin={MARGIN}
        accessibilityLayer={false}
      >
        <XAxis hide type="number" dataKey="step" domain={[0, 'dataMax']} />
        <YAxis hide domain={[0, limit ?? 'dataMax']} />
        {limit && <ReferenceLine y={limit} stroke="var(--line-strong)" strokeDasharray="3 4" />}
        {areas.map(({ measure, colour, line, fill }) => (
          <Area
            key={measure}
            dataKey={measure}
            stroke={colour}
            strokeWidth={line}
            fill={colour}
            fillOpacity={fill}
            activeDot={false}
            isAnimationActive={false}
          />
        ))}
      </AreaChart>
    </div>
  ))
})
