import { useId, useState } from 'react'
import type { Input } from '../../shared/api/api.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { plural } from '../../shared/text/format.ts'
import type { Approval } from '../../shared/views/summary.ts'
import { Button } from '../components/Button.tsx'
import { FormDialog } from '../components/Dialog.tsx'
import { Exact, ExactCode } from '../components/Exact.tsx'
import { Field } from '../components/Field.tsx'
import { Origin } from '../components/Origin.tsx'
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
async function decideAll(requests: Approval[], decision: Omit<Input<'decide'>, 'id'>): Promise<void> {
  const results = await Promise.allSettled(requests.map(({ id }) => call('decide', { id, ...decision })))
  refreshDesk()
  const failures = results.flatMap((result) =>
    result.status === 'rejected' ? [messageOf(result.reason)] : [],
  )
  if (failures.length > 0) throw new Error([...new Set(failures)].join('\n'))
}

interface DenyProps {
  requests: Approval[]
  onDenied: () => void
  onClose: () => void
}

export function DenyDialog({ requests, onDenied, onClose }: DenyProps) {
  const [why, setWhy] = useState('')
  const isQuestion = requests.some(({ question }) => question)
  const denial = requests.length === 1 ? 'Deny this request' : `Deny ${plural(requests.length, 'request')}`

  async function deny(): Promise<void> {
    await decideAll(requests, { choice: 'deny', ...(why.trim() && { why: why.trim() }) })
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
      {requests.map((request) => (
        <div key={request.id} className="stack denied">
          <p className="prose">
            <strong>{request.runName}</strong>:{' '}
            <Exact>{request.question?.text ?? request.preview.title}</Exact>
          </p>
          <Origin of={request} />
        </div>
      ))}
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
  requests: Approval[]
  approveLabel?: string
  /** The rule that "Allow the like" adds; without one, that is not offered. */
  like?: string
  deadline?: string | null
  onDecided?: () => void
}

/** Approve and Deny, for one request or several. */
export function Decision({
  requests,
  approveLabel = 'Approve this action',
  like,
  deadline,
  onDecided,
}: DecisionProps) {
  const armed = useIsArmed()
  const ruleId = useId()
  const action = useAction()
  const [denying, setDenying] = useState<Approval[] | null>(null)
  const [sent, setSent] = useState<Approval[]>([])
  const closed = action.busy || requests.every(({ id }) => sent.some((other) => other.id === id))

  function record(decided: Approval[]): void {
    setSent(decided)
    onDecided?.()
  }

  const approve = (choice: 'approve' | 'allow_like'): void =>
    action.run(async () => {
      await decideAll(requests, { choice })
      record(requests)
    })

  return (
    <div className="stack decision">
      <div className="row wrap">
        <Button primary data-approves disabled={closed || !armed} onClick={() => approve('approve')}>
          {approveLabel}
        </Button>
        {like && (
          <Button
            className="allow-like"
            aria-describedby={ruleId}
            data-approves
            disabled={closed || !armed}
            onClick={() => approve('allow_like')}
          >
            Allow the like for this run
          </Button>
        )}
        <Button className="push" disabled={closed} onClick={() => setDenying(requests)}>
          Deny…
        </Button>
      </div>
      {(like ?? deadline) && (
        <div className="row wrap muted small-print decision-terms">
          {like && (
            <p id={ruleId}>
              “The like” is <ExactCode className="rule">{like}</ExactCode>
            </p>
          )}
          {deadline && <p>{deadline}</p>}
        </div>
      )}
      <Problem>{action.error}</Problem>
      {denying && (
        <DenyDialog requests={denying} onDenied={() => record(denying)} onClose={() => setDenying(null)} />
      )}
    </div>
  )
}
