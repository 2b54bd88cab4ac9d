import { useState } from 'react'
import { Choices, Field } from '../../components/Field.tsx'
import { Problem } from '../../components/states.tsx'
import { asText, listAt, mapAt, textAt, withValue } from '../draft.ts'
import { TaskField } from '../fields.tsx'
import { CurrentForm, type Form, problemAt, problemsUnder, setList, setValue, useForm } from '../form.ts'
import { Advice, Question, entryWith } from './questions.tsx'
import { Secret } from './Secret.tsx'
import { type SignIn, headersOf, signInOf, variableFor } from './sign-in.ts'

const WAYS = { none: 'Nothing', token: 'A token', key: 'An API key' }

function SignInQuestion({ service }: { service: Form }) {
  const url = textAt(service.draft, 'url')
  const signIn = signInOf(mapAt(service.draft, 'headers'), url)
  if (!signIn) return <p className="muted">Its headers are under More settings, in Web services.</p>
  const change = (changed: Partial<SignIn>): void =>
    setValue(service, 'headers', headersOf({ ...signIn, ...changed }))
  return (
    <Question title="What the service asks for to let you in">
      <Choices label="Sign-in" value={signIn.way} options={WAYS} onChange={(way) => change({ way })} />
      {signIn.way === 'key' && (
        <Field
          label="What the service calls its key"
          value={signIn.header}
          hint="The name of a header, from the service’s instructions. Not the key itself."
          onChange={(header) => change({ header })}
        />
      )}
      {signIn.way !== 'none' &&
        (/^https?:\/\//i.test(url) && URL.canParse(url) ? (
          // What was typed or said for one service is not the next one's.
          <Secret
            key={new URL(url).origin}
            url={new URL(url).origin}
            variable={signIn.variable}
            label={signIn.way === 'key' ? 'The key' : 'The token'}
          />
        ) : (
          <p className="muted">Give the address first. The secret is kept for that service alone.</p>
        ))}
      <Problem>{problemsUnder(service, 'headers')[0]?.message}</Problem>
    </Question>
  )
}

const namesIn = (text: string): string[] => text.split(',').flatMap((name) => name.trim() || [])

function Columns({ check }: { check: Form }) {
  const columns = listAt(check.draft, 'columns').map(asText)
  const [typed, setTyped] = useState('')
  return (
    <Field
      label="What every record must have"
      value={namesIn(typed).join() === columns.join() ? typed : columns.join(', ')}
      placeholder="For example: id, date, total"
      hint="With commas between them. Without these, an error message saved in the file would pass."
      problem={problemsUnder(check, 'columns')[0]?.message}
      onChange={(text) => {
        setTyped(text)
        setList(check, 'columns', namesIn(text))
      }}
    />
  )
}

export function PullQuestions() {
  const form = useForm()
  const [service, check] = [entryWith(form, 'network', 'url'), entryWith(form, 'done_when', 'files')]
  const url = textAt(service.draft, 'url')

  /** The secret of one service must not be sent to the next. */
  function move(to: string): void {
    const signIn = signInOf(mapAt(service.draft, 'headers'), url)
    const moved = { ...service.draft, url: to }
    service.onChange(
      signIn?.variable === variableFor(url)
        ? withValue(moved, 'headers', headersOf({ ...signIn, variable: variableFor(to) }))
        : moved,
    )
  }

  return (
    <>
      <Field
        label="Address of the records"
        value={url}
        placeholder="For example: https://vendor.example/api/orders"
        hint="It can reach this address and whatever is below it, and nothing else."
        problem={problemAt(service, 'url')}
        onChange={move}
      />
      <SignInQuestion service={service} />
      <CurrentForm value={check}>
        <TaskField
          name="files"
          label="File to save them in"
          placeholder="For example: orders.csv"
          hint="In the folder. End the name in .csv or .json. Rows that a .csv file has already cannot be changed."
        />
      </CurrentForm>
      <Columns check={check} />
      <Advice example="Only orders from this year." />
    </>
  )
}
