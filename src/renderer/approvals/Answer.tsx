import { useState } from 'react'
import type { Question } from '../../shared/log/events.ts'
import { formatCount } from '../../shared/text/format.ts'
import { MAX_ANSWER_LENGTH } from '../../shared/views/decisions.ts'
import type { Approval } from '../../shared/views/summary.ts'
import { Button } from '../components/Button.tsx'
import { Exact } from '../components/Exact.tsx'
import { Field, submitting } from '../components/Field.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { refreshDesk } from '../data/desk.ts'
import { useAction } from '../data/queries.ts'
import { DenyDialog, useIsArmed } from './Decision.tsx'

const TOO_LONG = `can have at most ${formatCount(MAX_ANSWER_LENGTH)} characters`

interface AnswerProps {
  approval: Approval
  question: Question
  onDecided?: () => void
}

/** A button for each of a question's choices, and a box for any other answer. */
export function Answer({ approval, question, onDecided }: AnswerProps) {
  const isArmed = useIsArmed()
  const action = useAction()
  const [typed, setTyped] = useState('')
  const [declining, setDeclining] = useState(false)
  const [isSent, setIsSent] = useState(false)
  const closed = isSent || action.busy
  const problem = typed.trim().length > MAX_ANSWER_LENGTH ? TOO_LONG : undefined

  function record(): void {
    setIsSent(true)
    onDecided?.()
  }

  const answer = (text: string): void =>
    action.run(async () => {
      await call('answer', { id: approval.id, text }).finally(refreshDesk)
      record()
    })

  return (
    <>
      {question.choices.length > 0 && (
        <div className="row wrap answers">
          {question.choices.map((choice) => (
            <Button key={choice} data-approves disabled={closed || !isArmed} onClick={() => answer(choice)}>
              <span>
                <Exact>{choice}</Exact>
              </span>
            </Button>
          ))}
        </div>
      )}
      <form className="row wrap own-answer" onSubmit={submitting(() => answer(typed))}>
        <Field
          label={question.choices.length > 0 ? 'Or your own answer' : 'Your answer'}
          value={typed}
          problem={problem}
          onChange={setTyped}
        />
        <div className="row">
          <Button primary type="submit" disabled={closed || !typed.trim() || problem !== undefined}>
            Send answer
          </Button>
          <Button className="push" disabled={closed} onClick={() => setDeclining(true)}>
            Decline…
          </Button>
        </div>
      </form>
      <Problem>{action.error}</Problem>
      {declining && (
        <DenyDialog requests={[approval]} onDenied={record} onClose={() => setDeclining(false)} />
      )}
    </>
  )
}
