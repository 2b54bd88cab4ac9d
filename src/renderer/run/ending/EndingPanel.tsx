import { ChevronDown, ChevronUp, Flag as FlagIcon } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { FLAG_TITLES } from '../../../shared/log/flags.ts'
import type { Flag } from '../../../shared/log/marks.ts'
import type { RunCard } from '../../../shared/views/summary.ts'
import { LOOKS } from '../../components/Badge.tsx'
import { Sentence } from '../../components/Exact.tsx'
import { StepLink } from '../../components/StepLink.tsx'
import { ItemLink } from '../../review/ReviewLink.tsx'
import { useIsSaved } from '../../sharing/saved.ts'
import { FlagNote } from '../flags/FlagNote.tsx'
import { mostPressing } from '../flags/review.ts'
import { useCall } from '../../data/queries.ts'
import { MissingFolder } from '../MissingFolder.tsx'
import { Account, isLeftSaid } from './Ending.tsx'
import './ending.css'

interface EndingProps {
  run: RunCard
  doubt: Flag | undefined
}

function Rest({ run, doubt }: EndingProps) {
  return (
    <>
      {!isLeftSaid(run) && (
        <p className="truncate ending-left" title={run.left}>
          <span className="muted">Left:</span> <Sentence>{run.left}</Sentence>
        </p>
      )}
      {doubt && (
        <p className="notice" data-tone="amber" title={doubt.text}>
          <FlagIcon />
          <span>
            {FLAG_TITLES[doubt.kind]} at <StepLink run={run.run} step={doubt.step} />
          </span>
        </p>
      )}
    </>
  )
}

function Whole({ run, doubt }: EndingProps) {
  return (
    <>
      <Account run={run} />
      {doubt && (
        <FlagNote flag={doubt} isSeen={false}>
          (<StepLink run={run.run} step={doubt.step} />) <ItemLink run={run.run} item={doubt.item} />
        </FlagNote>
      )}
    </>
  )
}

/** Stays during a replay, so that its links do not move the timeline. `children` are what to do next. */
export function EndingPanel({
  run,
  unseen,
  children,
}: {
  run: RunCard
  unseen: Flag[]
  children: ReactNode
}) {
  const isSaved = useIsSaved()
  useCall('lookAgain', { run: run.run }, { enabled: !isSaved, refetchOnWindowFocus: true })
  const [isOpen, setOpen] = useState(false)
  const doubt = mostPressing(unseen, run.halted)
  const gist = run.folder_state === 'partly_applied' ? `${run.folder_detail} ${run.detail}` : run.detail
  const { tone, Icon } = LOOKS[run.standing]
  return (
    <section
      className="ending panel"
      aria-label="The ending"
      data-tone={run.awaitsGoAhead || (run.ok && doubt) ? 'amber' : tone}
      data-standing={run.standing}
    >
      <Icon className="toned" />
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- So that a keyboard can scroll it. */}
      <div className="stack" tabIndex={isOpen ? 0 : undefined}>
        {isOpen ? (
          <Whole run={run} doubt={doubt} />
        ) : (
          <p className="ending-gist" title={gist}>
            <Sentence>{gist}</Sentence>
          </p>
        )}
        {!isSaved && <MissingFolder run={run.run} folder={run.folder} />}
      </div>
      <button
        type="button"
        className="row muted ending-toggle"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        Details {isOpen ? <ChevronUp /> : <ChevronDown />}
      </button>
      <div className="row wrap ending-rest">
        {!isOpen && <Rest run={run} doubt={doubt} />}
        <div className="row wrap push">{children}</div>
      </div>
    </section>
  )
}
