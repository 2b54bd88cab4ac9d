// The dialog belongs to the window, since what it does often removes the button that opened it.
import type { ReactNode } from 'react'
import { redoOf } from '../../../shared/log/redo.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { formatCount } from '../../../shared/text/format.ts'
import type { RunCard } from '../../../shared/views/summary.ts'
import { Button } from '../../components/Button.tsx'
import { namedByCard, namedByState } from '../../components/Origin.tsx'
import { createStore, useStore } from '../../data/store.ts'
import { useIsSaved } from '../../sharing/saved.ts'
import { RestoreDialog, type RestoreRequest } from './RestoreDialog.tsx'

export const NOT_WHILE_LIVE =
  'Undo waits until the run has ended, because the agent is still using these files.'

const asked = createStore<RestoreRequest | null>(null)

export function AskedRestore() {
  const request = useStore(asked)
  return request && <RestoreDialog request={request} onClose={() => asked.set(null)} />
}

interface UndoButtonProps {
  state: RunState
  /** The whole of what it does, which is also its dialog's title. */
  title: string
  scope?: Omit<RestoreRequest['input'], 'run'>
  /** A shorter label. */
  children?: ReactNode
}

export function UndoButton({ state, title, scope, children }: UndoButtonProps) {
  const { start, ending } = state
  if (useIsSaved()) return null
  return (
    <Button
      aria-label={title}
      title={ending ? undefined : NOT_WHILE_LIVE}
      disabled={!ending}
      onClick={() =>
        asked.set({ title, about: namedByState(state), method: 'undo', input: { run: start.run, ...scope } })
      }
    >
      {children ?? title}
    </Button>
  )
}

export function Redo({ state }: { state: RunState }) {
  if (!state.ending) return null
  const { records, overtaken } = redoOf(state)
  if (records.length > 0) return <UndoButton state={state} title="Redo everything" scope={{ redo: true }} />
  if (!overtaken) return null
  const { why, step } = overtaken
  return (
    <>
      <UndoButton
        state={state}
        title={`Go back to before the undo (step ${formatCount(step)})`}
        scope={{ toStep: step }}
      />
      <p className="muted">{why}</p>
    </>
  )
}

/** `isAdvised` is false for a halted run, whose changes may be the very thing that went wrong. */
export function ApplyButton({ run, isAdvised }: { run: RunCard; isAdvised: boolean }) {
  if (useIsSaved()) return null
  return (
    <Button
      primary={isAdvised}
      onClick={() =>
        asked.set({
          title: 'Apply the changes',
          about: namedByCard(run),
          method: 'apply',
          input: { run: run.run },
        })
      }
    >
      Review and apply
    </Button>
  )
}
