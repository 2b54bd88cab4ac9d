import { memo, useState } from 'react'
import { unseenFlags } from '../../shared/log/flags.ts'
import { formatCount, plural } from '../../shared/text/format.ts'
import { folderMark, timeOf } from '../../shared/views/attention.ts'
import { countToReview, valuesInWords } from '../../shared/views/item-values.ts'
import { type DeskCard, RIBBON_LENGTH } from '../../shared/views/summary.ts'
import { reviewRoute, runRoute } from '../data/route.ts'
import { Badge, ForkTag, GuestTag, ScriptedTag } from './Badge.tsx'
import { Button } from './Button.tsx'
import { Sentence } from './Exact.tsx'
import { ItemsMeter, Meters, metersOf } from './Meters.tsx'
import { Ribbon } from './Ribbon.tsx'
import { formatWhen } from './when.ts'
import './run-list.css'

const ROWS_AT_ONCE = 50

function Doubts({ run: { flags, seenFlags, unknown, values } }: { run: DeskCard }) {
  const unseen = unseenFlags({ flags, seenFlags }).length
  return (
    <>
      {unseen > 0 && (
        <span className="toned" data-tone="amber">
          {plural(unseen, 'flag')} to read ·{' '}
        </span>
      )}
      {unseen === 0 && flags.length > 0 && `${plural(flags.length, 'flag')} seen · `}
      {unknown.length > 0 && `${formatCount(unknown.length)} unknown · `}
      {valuesInWords(values) && `Values: ${valuesInWords(values)} · `}
    </>
  )
}

/** `when` is worded outside, since it changes with the day while the card does not. */
const RunRow = memo(function RunRow({ run, when }: { run: DeskCard; when: string }) {
  return (
    <li className="run-row" data-ended={run.status === 'ended'}>
      <div className="run-row-standing">
        <Badge standing={run.standing} />
        <time className="muted">{when}</time>
      </div>
      <div>
        <div className="row wrap run-row-name">
          <a className="stretched prose" href={`#${runRoute(run.run)}`}>
            {run.name}
          </a>
          {run.simulated && <ScriptedTag />}
          <GuestTag agent={run.agent} />
          <ForkTag run={run} />
          {folderMark(run) && (
            <span className="tag" title={run.folder_detail}>
              {folderMark(run)}
            </span>
          )}
          {countToReview(run) > 0 && (
            <a className="run-row-review" href={`#${reviewRoute(run.run)}`}>
              Review {plural(countToReview(run), 'item')}
            </a>
          )}
        </div>
        <p
          className={run.outage ? 'prose toned' : 'muted truncate'}
          title={run.detail}
          data-tone={run.outage ? 'amber' : undefined}
        >
          <Doubts run={run} />
          <Sentence>{run.detail}</Sentence>
        </p>
      </div>
      <div className="run-row-progress">
        {run.items && <ItemsMeter items={run.items} isBrief />}
        <Ribbon marks={run.ribbon} slots={RIBBON_LENGTH} />
      </div>
      <Meters size="small" {...metersOf(run)} />
    </li>
  )
})

export function RunList({ runs }: { runs: DeskCard[] }) {
  const [shown, setShown] = useState(ROWS_AT_ONCE)
  return (
    <>
      <ul className="run-list panel">
        {runs.slice(0, shown).map((run) => (
          <RunRow key={run.run} run={run} when={formatWhen(timeOf(run))} />
        ))}
      </ul>
      {runs.length > shown && <Button onClick={() => setShown(shown + ROWS_AT_ONCE)}>Show older runs</Button>}
    </>
  )
}
