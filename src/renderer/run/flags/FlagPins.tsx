import { Flag as FlagIcon } from 'lucide-react'
import { FLAG_TITLES } from '../../../shared/log/flags.ts'
import type { Review } from './review.ts'

const MOST_PINS = 48

interface FlagPinsProps {
  review: Review
  total: number
  onChoose: (step: number) => void
}

/** Flags too close to tell apart share a pin, which goes to the first unseen one. The keyboard has its own key. */
export function FlagPins({ review: { all, isSeen }, total, onChoose }: FlagPinsProps) {
  const groups = Map.groupBy(all, ({ step }) => Math.floor((step / total) * MOST_PINS))
  return [...groups].map(([place, flags]) => {
    const flag = flags.find((each) => !isSeen(each)) ?? flags[0]
    if (!flag) return null
    const label = `${FLAG_TITLES[flag.kind]}, at step ${flag.step}`
    return (
      <button
        key={place}
        type="button"
        className="flag-pin"
        data-seen={isSeen(flag)}
        tabIndex={-1}
        aria-label={label}
        title={label}
        style={{ left: `${((flag.step - 0.5) / total) * 100}%` }}
        onClick={() => onChoose(flag.step)}
      >
        <FlagIcon />
      </button>
    )
  })
}
