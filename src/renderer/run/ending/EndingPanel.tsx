import { standingOf } from '../../../shared/log/endings.ts'
import type { Flag } from '../../../shared/log/state.ts'
import type { RunCard } from '../../../shared/views/summary.ts'
import { LOOKS } from '../../components/Badge.tsx'
import { FlagNote } from '../flags/FlagNote.tsx'
import { mostPressing } from '../flags/unseen.ts'
import { StepLink } from '../../components/StepLink.tsx'
import { Account } from './Account.tsx'

/** Stays during a replay, so that its links do not move the timeline. */
export function EndingPanel({ run, unseen }: { run: RunCard; unseen: Flag[] }) {
  const doubt = run.ok ? mostPressing(unseen) : undefined
  const { tone, Icon } = LOOKS[standingOf(run)]
  return (
    <section
      className="ending panel"
      aria-label="The ending"
      data-tone={run.awaitsGoAhead || doubt ? 'amber' : tone}
      data-reason={run.reason}
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- So that a keyboard can scroll it.
      tabIndex={0}
    >
      <Icon className="toned" />
      <div className="stack">
        <Account run={run} />
        {doubt && (
          <FlagNote flag={doubt} isSeen={false}>
            (<StepLink run={run.run} step={doubt.step} />)
          </FlagNote>
        )}
      </div>
    </section>
  )
}
