import { memo } from 'react'
import { Area, AreaChart, XAxis, YAxis } from 'recharts'
import type { StepMark } from '../../shared/state.ts'
import { seriesOf } from './series.ts'

const MOST_POINTS = 160
const MARGIN = { top: 3, right: 0, bottom: 0, left: 0 }
const CHARTS = [
  { measure: 'usd', colour: 'var(--bar)' },
  { measure: 'context', colour: 'var(--violet)' },
]

/** `steps` grows in place, so `count` is what says that there is more to draw. */
export const Charts = memo(function Charts({ steps, count }: { steps: StepMark[]; count: number }) {
  const points = seriesOf(steps.slice(0, count), MOST_POINTS)
  return CHARTS.map(({ measure, colour }) => (
    <div key={measure} className="chart" aria-hidden>
      <AreaChart
        responsive
        width="100%"
        height="100%"
        data={points}
        margin={MARGIN}
        accessibilityLayer={false}
      >
        <XAxis hide type="number" dataKey="step" domain={[0, 'dataMax']} />
        <YAxis hide domain={[0, 'dataMax']} />
        <Area
          dataKey={measure}
          stroke={colour}
          strokeWidth={1.5}
          fill={colour}
          fillOpacity={0.12}
          activeDot={false}
          isAnimationActive={false}
        />
      </AreaChart>
    </div>
  ))
})
