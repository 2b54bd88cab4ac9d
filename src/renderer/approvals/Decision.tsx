import { useId, useState } from 'react'
import type { Input } from '../../shared/api/api.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { plural } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { FormDialog } from '../components/Dialog.tsx'
import { ExactCode } from '../components/Exact.tsx'
import { Field } from '../components/Field.tsx'
import { Problem } from '../components/states.tsx'
import { useInterval } from '../components/when.ts'
import { call } from '../data/api.ts'
import { refreshDesk } from '../data/desk.ts'
import { useAction } from '../data/queries.ts'

/** A click that was already on its way when a request appeared must not approve it. */
const ARMING_MS = 600

export function useIsArmed(): boolean {
  const [armed, setArmed] = useState(false)
  useInterval(armed ? null : ARMING_MS, () => setArmed(true))
  return armed
}

/** One failure does not hold up the others. */
async function decideAll(ids: string[], decision: Omit<Input<'decide'>, 'id'>): Promise<void> {
  const results = await Promise.allSettled(ids.map((id) => call('decide', { id, ...decision })))
  refreshDesk()
  const failures = results.flatMap((result) =>
    result.status === 'rejected' ? [messageOf(result.reason)] : [],
  )
  if (failures.length > 0) throw new Error([...new Set(failures)].join('\n'))
}

interface DenyProps {
  ids: string[]
  isQuestion?: boolean
  onDenied: () => void
  onClose: () => void
}

export function DenyDialog({ ids, isQuestion, onDenied, onClose }: DenyProps) {
  const [why, setWhy] = useState('')

  const denial = ids.length === 1 ? 'Deny this request' : `Deny ${plural(ids.length, 'request')}`

  async function deny(): Promise<void> {
    await decideAll(ids, { choice: 'deny', ...(why.trim() && { why: why.trim() }) })
    onClose()
    onDenied()
  }

  return (
    <FormDialog
      title={isQuestion ? 'Decline to answer' : denial}
      verb={isQuestion ? 'Decline' : 'Deny'}
      job={deny}
      onClose={onClose}
    >
      <Field
        first
        label="Reason for the model"
        hint={`Optional. The run goes on without ${isQuestion ? 'an answer' : 'this action'}, and the model reads your reason.`}
        value={why}
        onChange={setWhy}
      />
    </FormDialog>
  )
}

interface DecisionProps {
  ids: string[]
  approveLabel?: string
  /** The rule that "Allow the like" adds; without one, that is not offered. */
  like?: string
  /** It was decided elsewhere, or its run has ended. */
  gone?: boolean
  onDecided?: () => void
}

/** Approve and Deny, for one request or several. */
export function Decision({
  ids,
  approveLabel = 'Approve this action',
  like,
  gone = false,
  onDecided,
}: DecisionProps) {
  const armed = useIsArmed()
  const ruleId = useId()
  const action = useAction()
  const [denying, setDenying] = useState<string[] | null>(null)
  const [last, setLast] = useState<{ ids: string[]; word: string } | null>(null)
  const word = last && ids.length > 0 && ids.every((id) => last.ids.includes(id)) ? last.word : null
  const closed = gone || word !== null || action.busy || ids.length === 0

  function record(decided: string[], as: string): void {
    setLast({ ids: decided, word: as })
    onDecided?.()
  }

  const approve = (choice: 'approve' | 'allow_like'): void =>
    action.run(async () => {
      await decideAll(ids, { choice })
      record(ids, 'Approved.')
    })

  return (
    <div className="stack decision">
      <div className="row">
        <Button primary data-approves disabled={closed || !armed} onClick={() => approve('approve')}>
          {approveLabel}
        </Button>
        <output className="muted truncate">{word ?? (gone && 'No longer waiting.')}</output>
        <Button className="push" disabled={closed} onClick={() => setDenying(ids)}>
          Deny…
        </Button>
      </div>
      {like && (
        <div className="row wrap">
          <Button
            aria-describedby={ruleId}
            data-approves
            disabled={closed || !armed}
            onClick={() => approve('allow_like')}
          >
            Allow the like for this run
          </Button>
          <p id={ruleId} className="muted like">
            Adds to the rules: <ExactCode className="rule">{like}</ExactCode>
          </p>
        </div>
      )}
      <Problem>{action.error}</Problem>
      {denying && (
        <DenyDialog
          ids={denying}
          onDenied={() => record(denying, 'Denied.')}
          onClose={() => setDenying(null)}
        />
      )}
    </div>
  )
}
