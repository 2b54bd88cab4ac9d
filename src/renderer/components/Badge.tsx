import {
  Check,
  CircleDashed,
  Flag,
  FlaskConical,
  Hand,
  Hourglass,
  type LucideIcon,
  OctagonAlert,
  Play,
  Square,
  Unplug,
  X,
} from 'lucide-react'
import type { Standing } from '../../shared/log/endings.ts'
import { plural } from '../../shared/text/format.ts'

export type Tone = 'plain' | 'blue' | 'green' | 'amber' | 'red' | 'violet'

export const LOOKS: Record<Standing, { tone: Tone; Icon: LucideIcon }> = {
  Running: { tone: 'blue', Icon: Play },
  Waiting: { tone: 'amber', Icon: Hourglass },
  Verified: { tone: 'green', Icon: Check },
  Unchecked: { tone: 'plain', Icon: CircleDashed },
  Blocked: { tone: 'amber', Icon: Hand },
  Halted: { tone: 'red', Icon: OctagonAlert },
  Stopped: { tone: 'plain', Icon: Square },
  Interrupted: { tone: 'violet', Icon: Unplug },
  Failed: { tone: 'red', Icon: X },
}

export function Badge({ standing, note }: { standing: Standing; note?: string }) {
  const { tone, Icon } = LOOKS[standing]
  return (
    <span className="badge" data-tone={tone}>
      <Icon />
      {note ? `${standing} ${note}` : standing}
    </span>
  )
}

export function ScriptedTag() {
  return (
    <span className="tag" title="The replies come from a script. The tools are real; the spend is simulated.">
      Scripted
    </span>
  )
}

export function FlagsTag({ unseen }: { unseen: number }) {
  if (unseen === 0) return null
  return (
    <span className="badge" data-tone="amber">
      <Flag /> {plural(unseen, 'flag')} to look at
    </span>
  )
}

export function GoAheadTag() {
  return (
    <span className="badge" data-tone="amber">
      <FlaskConical /> Trial: awaits your decision
    </span>
  )
}
