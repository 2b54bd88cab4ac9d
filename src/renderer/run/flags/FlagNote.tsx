import { Flag as FlagIcon, FlagOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { FLAG_TITLES } from '../../../shared/log/flags.ts'
import type { Flag, FlagKind } from '../../../shared/log/marks.ts'
import { Button } from '../../components/Button.tsx'
import { Exact } from '../../components/Exact.tsx'
import { Some } from '../../components/rationed.tsx'
import type { Review } from './review.ts'
import './flags.css'

/** A line of the transcript already says what these are about. */
const TOLD_BY_CALL = new Set<FlagKind>([
  'boundary',
  'denied',
  'outcome_unknown',
  'dead_letter',
  'host_refused',
])

interface FlagNoteProps {
  flag: Flag
  isSeen: boolean
  isUnderCall?: boolean
  /** Comes after the text. */
  children?: ReactNode
}

export function FlagNote({ flag, isSeen, isUnderCall, children }: FlagNoteProps) {
  return (
    <p className="notice flag-note" data-tone={isSeen ? 'plain' : 'amber'}>
      {isSeen ? <FlagOff /> : <FlagIcon />}
      <span>
        <strong>
          {FLAG_TITLES[flag.kind]}
          {isSeen && ' (seen)'}.
        </strong>{' '}
        {!(isUnderCall && TOLD_BY_CALL.has(flag.kind)) && <Exact>{flag.text}</Exact>} {children}
      </span>
    </p>
  )
}

/** A step's flags, under its line of the transcript. */
export function FlagsUnder({ step, review }: { step: number; review: Review }) {
  return (
    <Some of={review.at(step)}>
      {(flag, place) => <FlagNote key={place} flag={flag} isSeen={review.isSeen(flag)} isUnderCall />}
    </Some>
  )
}

export function SeenButton({ flags, review: { mark, isSeen } }: { flags: Flag[]; review: Review }) {
  if (!mark || flags.length === 0) return null
  const areSeen = flags.every(isSeen)
  return (
    <Button tone={areSeen ? undefined : 'amber'} onClick={() => mark(flags, !areSeen)}>
      {areSeen ? 'Mark as unseen' : 'Mark as seen'}
    </Button>
  )
}
