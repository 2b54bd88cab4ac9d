import {
  Check,
  CircleDashed,
  Flag,
  FlaskConical,
  Hand,
  Hourglass,
  type LucideIcon,
  OctagonAlert,
  Pencil,
  Play,
  Square,
  TriangleAlert,
  Undo2,
  Unplug,
  X,
} from 'lucide-react'
import type { Standing } from '../../shared/log/endings.ts'
import { plural } from '../../shared/text/format.ts'
import { type AgentKind, guestTitle } from '../../shared/task/agent.ts'
import type { Summary } from '../../shared/views/summary.ts'
import { stepsInWords } from '../../shared/views/usage.ts'

export type Tone = 'plain' | 'blue' | 'green' | 'amber' | 'red' | 'violet'

export interface Look {
  label: string
  tone: Tone
  Icon?: LucideIcon
}

export function Label({ label, tone, Icon }: Look) {
  return (
    <span className="badge" data-tone={tone}>
      {Icon && <Icon />}
      {label}
    </span>
  )
}

export const LOOKS: Record<Standing, { tone: Tone; Icon: LucideIcon }> = {
  Running: { tone: 'blue', Icon: Play },
  Waiting: { tone: 'amber', Icon: Hourglass },
  Verified: { tone: 'green', Icon: Check },
  Unchecked: { tone: 'plain', Icon: CircleDashed },
  Undone: { tone: 'plain', Icon: Undo2 },
  'Partly undone': { tone: 'plain', Icon: Undo2 },
  'Changed since': { tone: 'plain', Icon: Pencil },
  Blocked: { tone: 'amber', Icon: Hand },
  Halted: { tone: 'red', Icon: OctagonAlert },
  Stopped: { tone: 'plain', Icon: Square },
  Interrupted: { tone: 'violet', Icon: Unplug },
  Failed: { tone: 'red', Icon: X },
}

export function Badge({ standing, note }: { standing: Standing; note?: string }) {
  return <Label {...LOOKS[standing]} label={note ? `${standing} ${note}` : standing} />
}

export function ScriptedTag() {
  return (
    <span className="tag" title="The replies come from a script. The tools are real; the spend is simulated.">
      Scripted
    </span>
  )
}

export function GuestTag({ agent }: { agent: AgentKind }) {
  const title = guestTitle(agent)
  return title && <span className="tag">{title}</span>
}

export function ForkTag({ run }: { run: Pick<Summary, 'forked_from' | 'steps' | 'inherited_steps'> }) {
  if (!run.forked_from) return null
  return (
    <span className="tag" title={stepsInWords(run)}>
      Fork
    </span>
  )
}

export function FlagsTag({ unseen }: { unseen: number }) {
  if (unseen === 0) return null
  return <Label tone="amber" Icon={Flag} label={`${plural(unseen, 'flag')} to look at`} />
}

export function GoAheadTag() {
  return <Label tone="amber" Icon={FlaskConical} label="Trial: awaits your decision" />
}

export const HEALTH_LOOKS = {
  ok: { tone: 'green', label: 'Ready', Icon: Check },
  warning: { tone: 'amber', label: 'Warning', Icon: TriangleAlert },
  failed: { tone: 'red', label: 'Failed', Icon: X },
} as const
