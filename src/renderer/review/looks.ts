import {
  Check,
  CheckCheck,
  CircleDashed,
  CircleHelp,
  Copy,
  EyeOff,
  Flag,
  GitCompareArrows,
  Pencil,
  SearchX,
} from 'lucide-react'
import { capitalised } from '../../shared/text/format.ts'
import { STATE_WORDS, type ValueState } from '../../shared/views/item-values.ts'
import type { Look } from '../components/Badge.tsx'
import type { Entry } from './queue.ts'

const STATE_LOOKS: Record<ValueState, Omit<Look, 'label'>> = {
  found: { tone: 'green', Icon: Check },
  not_found: { tone: 'red', Icon: SearchX },
  disputed: { tone: 'amber', Icon: GitCompareArrows },
  not_checked: { tone: 'plain', Icon: EyeOff },
  corrected: { tone: 'blue', Icon: Pencil },
}

export function lookOfState(state: ValueState): Look {
  return { ...STATE_LOOKS[state], label: capitalised(STATE_WORDS[state]) }
}

export const UNSAVED: Look = { label: 'Not saved', tone: 'amber', Icon: Pencil }

export function lookOfEntry({ item, concern }: Entry): Look {
  if (concern === 'doubtful') return { label: 'Doubtful', tone: 'red', Icon: Flag }
  if (concern === 'unchecked') return { ...STATE_LOOKS.not_checked, label: 'Unchecked' }
  if (item.status === 'left') return { label: 'Not done', tone: 'plain', Icon: CircleDashed }
  if (item.status === 'unknown') {
    const look = item.duplicateOf
      ? { label: 'Duplicate', Icon: Copy }
      : { label: 'Unknown', Icon: CircleHelp }
    return concern ? { ...look, tone: 'violet' } : { ...look, label: `${look.label}, seen`, tone: 'plain' }
  }
  if (item.corrected?.length) return lookOfState('corrected')
  if (item.isAccepted) return { label: 'Accepted', tone: 'green', Icon: CheckCheck }
  return { label: 'No doubts', tone: 'plain', Icon: Check }
}
