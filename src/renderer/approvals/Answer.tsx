import { useState } from 'react'
import type { Question } from '../../shared/log/events.ts'
import { formatCount } from '../../shared/text/format.ts'
import { MAX_ANSWER_LENGTH } from '../../shared/views/decisions.ts'
import { Button } from '../components/Button.tsx'
import { Exact, ExactText } from '../components/Exact.tsx'
import { Field, submitting } from '../components/Field.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { refreshDesk } from '../data/desk.ts'
import { useAction } from '../data/queries.ts'
import { DenyDialog, useIsArmed } from './Decision.tsx'

const TOO_LONG = `can have at most ${formatCount(MAX_ANSWER_LENGTH)} characters`

interface AnswerProps {
  id: string
  question: Question
  /** It was answered elsewhere, or its run has ended. */
  gone: boolean
  onDecided?: () => void
}

/** A question, a button for each of its choices, and a box for any other answer. */
export function Answer({ id, question, gone, onDecided }: AnswerProps) {
  const isArmed = useIsArmed()
  const action = useAction()
  const [typed, setTyped] = useState('')
  const [declining, setDeclining] = useState(false)
  const [word, setWord] = useState<string | null>(null)
  const closed = gone || word !== null || action.busy
  const problem = typed.trim().length > MAX_ANSWER_LENGTH ? TOO_LONG : undefined

  function record(as: string): void {
    setWord(as)
    onDecided?.()
  }

  const answer = (text: string): void =>
    action.run(async () => {
      await call('answer', { id, text }).finally(refreshDesk)
      record('Answered.')
    })

  return (
    <>
      <ExactText className="prose question">{question.text}</ExactText>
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
      <form className="stack" onSubmit={submitting(() => answer(typed))}>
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
          <output className="muted truncate">{word ?? (gone && 'No longer waiting.')}</output>
          <Button className="push" disabled={closed} onClick={() => setDeclining(true)}>
            Decline…
          </Button>
        </div>
      </form>
      <Problem>{action.error}</Problem>
      {declining && (
        <DenyDialog
          ids={[id]}
          isQuestion
          onDenied={() => record('Declined.')}
          onClose={() => setDeclining(false)}
        />
      )}
    </>
  )
}
