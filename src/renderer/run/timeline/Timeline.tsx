import {
  ChevronLeft,
  ChevronRight,
  CircleX,
  Flag as FlagIcon,
  FoldHorizontal,
  Pause,
  Play,
} from 'lucide-react'
import { type ReactNode, useDeferredValue } from 'react'
import { FLAG_TITLES } from '../../../shared/log/flags.ts'
import type { StepMark } from '../../../shared/log/marks.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { formatCount, formatTokens, formatUsd, plural } from '../../../shared/text/format.ts'
import { ribbonOf } from '../../../shared/views/summary.ts'
import { stepsInWords } from '../../../shared/views/usage.ts'
import { Button, IconButton } from '../../components/Button.tsx'
import { Ribbon, RibbonLegend } from '../../components/Ribbon.tsx'
import { Facts } from '../../components/layout.tsx'
import { formatWhen } from '../../components/when.ts'
import { useIsSaved } from '../../sharing/saved.ts'
import type { Review } from '../flags/review.ts'
import type { Playhead } from '../playhead.ts'
import { useKeys } from '../use-keys.ts'
import { Charts } from './Charts.tsx'
import { cachedShareOf } from './series.ts'
import { agentKindOf } from '../../../shared/task/agent.ts'
import './timeline.css'

const MOST_MARKS = 240
/** Below this, marks are wide, and a thin gap is enough to part them. */
const FEW_MARKS = 40

interface ControlsProps {
  state: RunState
  playhead: Playhead
  review: Review
}

function Position({ state: { steps, ending, fork }, playhead: { step } }: Omit<ControlsProps, 'review'>) {
  const isSaved = useIsSaved()
  const mark = step === null ? undefined : steps[step - 1]
  const taken = stepsInWords({ steps: steps.length, inherited_steps: fork?.atStep ?? 0 })
  if (!mark && ending)
    return (
      <p className="truncate">
        Ended after {taken}, {formatWhen(ending.at)}
      </p>
    )
  if (!mark && isSaved) return <p className="truncate">The log stops after {taken}, with no ending</p>
  if (!mark)
    return (
      <p className="truncate">
        Live, {steps.length > 0 ? `at step ${formatCount(steps.length)}` : 'before the first step'}
      </p>
    )
  const since = plural(steps.length - mark.step, 'step')
  return (
    <p className="truncate">
      <span>
        Replaying step <strong>{formatCount(mark.step)}</strong>, {formatWhen(mark.at)}
      </span>
      <span className="muted timeline-since">
        {ending || isSaved ? `${since} before the end` : `The run goes on: ${since} since`}
      </span>
    </p>
  )
}

function Controls({ state, playhead, review, children }: ControlsProps & { children: ReactNode }) {
  const isOver = useIsSaved() || state.ending !== null
  const { shown, playing } = playhead
  const total = state.steps.length
  const nextWhere = (isWanted: (mark: StepMark) => unknown) =>
    state.steps.find((mark) => mark.step > shown && isWanted(mark)) ?? state.steps.find(isWanted)
  const flags = review.unseen.length > 0 ? review.unseen : review.all
  const nextFlag = (flags.find(({ step }) => step > (playhead.step ?? 0)) ?? flags[0])?.step
  const goToFlag = nextFlag ? () => playhead.goTo(nextFlag) : undefined
  useKeys({ f: goToFlag })
  const jumps = [
    { label: 'Next compaction', Icon: FoldHorizontal, to: nextWhere(({ compacted }) => compacted) },
    { label: 'Next failed step', Icon: CircleX, to: nextWhere(({ failed }) => failed) },
  ]
  const transport = [
    { label: 'Previous step', key: '←', Icon: ChevronLeft, act: () => playhead.move(-1) },
    { label: playing ? 'Pause' : 'Play', key: 'P', Icon: playing ? Pause : Play, act: playhead.togglePlay },
    { label: 'Next step', key: '→', Icon: ChevronRight, act: () => playhead.move(1) },
  ]
  return (
    <div className="row timeline-controls">
      {transport.map(({ label, key, Icon, act }) => (
        <IconButton
          key={key}
          data-repeats
          label={label}
          title={`${label} (${key})`}
          Icon={Icon}
          disabled={total === 0}
          onClick={act}
        />
      ))}
      <Position state={state} playhead={playhead} />
      <div className="timeline-legend">{children}</div>
      <div className="row push">
        {jumps.map(
          ({ label, Icon, to }) =>
            to && <IconButton key={label} label={label} Icon={Icon} onClick={() => playhead.goTo(to.step)} />,
        )}
        {goToFlag && (
          <Button
            tone={review.unseen.length > 0 ? 'amber' : undefined}
            aria-keyshortcuts="F"
            onClick={goToFlag}
          >
            <FlagIcon /> Next flag <kbd aria-hidden>F</kbd>
          </Button>
        )}
        <Button tone="blue" aria-keyshortcuts="L" disabled={playhead.step === null} onClick={playhead.goLive}>
          {isOver ? 'Back to the end' : 'Back to live'} <kbd aria-hidden>L</kbd>
        </Button>
      </div>
    </div>
  )
}

const MOST_PINS = 48

interface FlagPinsProps {
  review: Review
  total: number
  onChoose: (step: number) => void
}

/** Flags too close to tell apart share a pin, which goes to the first unseen one. The keyboard has its own key. */
function FlagPins({ review: { all, isSeen }, total, onChoose }: FlagPinsProps) {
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
        style={{ left: `${(Math.max(flag.step - 0.5, 0) / total) * 100}%` }}
        onClick={() => onChoose(flag.step)}
      >
        <FlagIcon />
      </button>
    )
  })
}

interface TimelineProps extends ControlsProps {
  /** As the meter has it. */
  usd: number
  /** As it was at the playhead. */
  contextLimit: number
}

export function Timeline({ state, playhead, review, usd, contextLimit: limit }: TimelineProps) {
  const total = state.steps.length
  // The charts are the slowest thing on the screen, so they come last, and give way to keys and clicks.
  const charted = useDeferredValue<number | null>(total, null)
  const marks = ribbonOf(state.steps, MOST_MARKS)
  const mark = state.steps[playhead.shown - 1]
  const compactions = state.steps.filter(({ compacted }) => compacted)
  const seams = new Set(compactions.map(({ step }) => Math.round(((step - 1) / total) * MOST_MARKS)))
  const contextLimit = agentKindOf(state.start.task) === 'command' ? undefined : limit
  const labels = {
    Spend: formatUsd(usd),
    Context: (
      <>
        {formatTokens(mark?.context ?? 0)}{' '}
        {contextLimit && <span className="muted">of {formatTokens(contextLimit)}</span>}
      </>
    ),
    Cached: cachedShareOf(mark ?? { context: 0, cached: 0 }),
  }

  return (
    <section className="timeline panel" aria-label="Timeline">
      <Controls state={state} playhead={playhead} review={review}>
        <RibbonLegend>
          {compactions.length > 0 && (
            <li>
              <span className="seam-key" /> {plural(compactions.length, 'compaction')}
            </li>
          )}
        </RibbonLegend>
      </Controls>
      <Facts className="timeline-labels" facts={labels} />
      <div className="timeline-track">
        <Charts steps={state.steps} count={charted} contextLimit={contextLimit} />
        {[...seams].map((seam) => (
          <div key={seam} className="seam" style={{ left: `${(seam / MOST_MARKS) * 100}%` }} />
        ))}
        <Ribbon
          marks={marks}
          slots={Math.max(1, marks.length)}
          fill={marks.length < FEW_MARKS ? 1 - marks.length / 200 : undefined}
        />
        <input
          type="range"
          aria-label="Playhead"
          aria-valuetext={`Step ${playhead.shown} of ${total}`}
          min={1}
          max={total}
          value={playhead.shown}
          disabled={total === 0}
          style={{ paddingInline: `${50 / Math.max(1, total)}%` }}
          onChange={(event) => playhead.goTo(event.target.valueAsNumber)}
        />
        {playhead.step !== null && (
          <div className="playhead" style={{ left: `${((playhead.step - 0.5) / total) * 100}%` }} />
        )}
        <FlagPins review={review} total={total} onChoose={playhead.goTo} />
      </div>
    </section>
  )
}
