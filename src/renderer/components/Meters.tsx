import type { ItemCounts } from '../../shared/log/ledger.ts'
import type { Limits } from '../../shared/task/task.ts'
import { formatCount, formatDuration, formatTokens, formatUsd } from '../../shared/text/format.ts'
import { SECOND } from '../../shared/text/units.ts'
import type { RunCard } from '../../shared/views/summary.ts'
import { inheritedInWords } from '../../shared/views/usage.ts'
import { useNow } from './when.ts'
import './meters.css'

/** From this share of a limit, a meter says that it is close. */
export const NEAR_LIMIT = 0.85

interface Reading {
  /** Its own. */
  steps: number
  inheritedSteps: number
  usd: number
  tokens: number
  workedMs: number
  items?: ItemCounts | null
  /** The share of input tokens that came from the cache. */
  cachedShare?: number
  /** The part of `usd` that was reserved for attempts whose bill never arrived. */
  unconfirmedUsd?: number
}

interface MeterProps {
  label: string
  value: number
  limit: number
  format: (value: number) => string
  note?: string | false
  /** Makes it a measure of progress, where full is good. This much more is accounted for without being done. */
  aside?: number
}

export function Meter({ label, value, limit, format, note, aside }: MeterProps) {
  const share = value >= limit ? 1 : value / limit
  const isNear = aside === undefined && share >= NEAR_LIMIT
  const remarks = [isNear && (share < 1 ? 'near the limit' : 'at the limit'), note]
    .filter(Boolean)
    .join(' · ')
  return (
    <div
      className="meter"
      data-near={isNear}
      // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- A <meter> cannot show its label and figures.
      role="meter"
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={limit}
      aria-valuenow={Math.min(value, limit)}
      aria-valuetext={`${format(value)} of ${format(limit)} ${remarks}`.trim()}
    >
      <div className="meter-label muted truncate" title={remarks}>
        {label}
        {remarks && ` · ${remarks}`}
      </div>
      <div className="truncate">
        <span className="meter-value">{format(value)}</span> <span className="muted">of {format(limit)}</span>
      </div>
      <div className="meter-track">
        <div style={{ width: `${share * 100}%` }} />
        {aside ? <div className="meter-aside" style={{ width: `${(aside / limit) * 100}%` }} /> : null}
      </div>
    </div>
  )
}

/** `isBrief` is for a row, whose own words count the unknown items. */
export function ItemsMeter({
  items: { done, unknown, total },
  isBrief,
}: {
  items: ItemCounts
  isBrief?: boolean
}) {
  const note = !isBrief && unknown > 0 && `${formatCount(unknown)} unknown`
  return <Meter label="Items" value={done} limit={total} format={formatCount} note={note} aside={unknown} />
}

interface MetersProps {
  size: 'small' | 'wide'
  reading: Reading
  limits: Limits
  simulated: boolean
  /** When the reading was taken, if the run has been working since. */
  workingSince: number | null
}

/** What a card has for the meters. */
export const metersOf = (run: RunCard): Omit<MetersProps, 'size'> => ({
  reading: {
    steps: run.steps - run.inherited_steps,
    inheritedSteps: run.inherited_steps,
    usd: run.usd,
    tokens: run.tokens,
    workedMs: run.worked_ms,
  },
  limits: { ...run.limits, steps: run.limits.steps - run.inherited_steps },
  simulated: run.simulated,
  workingSince: run.status === 'running' && !run.outage ? run.at : null,
})

export function Meters({ size, reading, limits, simulated, workingSince }: MetersProps) {
  const now = useNow(workingSince === null ? null : SECOND)
  const workedMs = reading.workedMs + Math.max(0, now - (workingSince ?? now))
  const { cachedShare, unconfirmedUsd } = reading
  const unconfirmed = Boolean(unconfirmedUsd) && `${formatUsd(unconfirmedUsd ?? 0)} unconfirmed`
  return (
    <div className={`meters ${size}`}>
      {reading.items && <ItemsMeter items={reading.items} />}
      <Meter
        label="Steps"
        value={reading.steps}
        limit={limits.steps}
        format={formatCount}
        note={inheritedInWords(reading.inheritedSteps)}
      />
      <Meter
        label="Spend"
        value={reading.usd}
        limit={limits.usd}
        format={formatUsd}
        note={simulated ? 'simulated' : unconfirmed}
      />
      <Meter
        label="Tokens"
        value={reading.tokens}
        limit={limits.tokens}
        format={formatTokens}
        note={cachedShare !== undefined && `${Math.floor(cachedShare * 100)}% cached`}
      />
      <Meter label="Time" value={workedMs} limit={limits.timeMs} format={formatDuration} />
    </div>
  )
}
