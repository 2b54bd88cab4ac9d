import type { ReactNode } from 'react'
import { STEP_KINDS, type StepKind } from '../../shared/log/marks.ts'

/** Height tells the kinds apart as well as colour does. */
const MARKS: Record<StepKind, { height: number; words: string }> = {
  said: { height: 3, words: 'spoke' },
  read: { height: 4.5, words: 'read' },
  changed: { height: 7, words: 'changed a file' },
  failed: { height: 8.5, words: 'failed' },
  flagged: { height: 10, words: 'flagged' },
}

interface RibbonProps {
  marks: StepKind[]
  /** How many marks would fill the width. */
  slots: number
  /** The share of its slot that a mark fills. */
  fill?: number
}

export function Ribbon({ marks, slots, fill = 0.68 }: RibbonProps) {
  return (
    <svg className="ribbon" viewBox={`0 0 ${slots} 10`} preserveAspectRatio="none" aria-hidden>
      {STEP_KINDS.map((kind) => {
        const { height } = MARKS[kind]
        const bars = marks.map((mark, place) =>
          mark === kind ? `M${place + (1 - fill) / 2} 10v-${height}h${fill}v${height}z` : '',
        )
        return <path key={kind} data-step-kind={kind} d={bars.join('')} />
      })}
    </svg>
  )
}

export function RibbonLegend({ children }: { children?: ReactNode }) {
  return (
    <ul className="ribbon-legend row" aria-label="What the marks mean">
      {STEP_KINDS.map((kind) => (
        <li key={kind}>
          <span data-step-kind={kind} style={{ height: MARKS[kind].height }} /> {MARKS[kind].words}
        </li>
      ))}
      {children}
    </ul>
  )
}
