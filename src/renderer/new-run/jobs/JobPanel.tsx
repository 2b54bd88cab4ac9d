import { RadioGroup } from 'radix-ui'
import type { ReactNode } from 'react'
import { Panel } from '../../components/layout.tsx'
import { ChooseButton } from '../Chooser.tsx'
import { listAt, textAt } from '../draft.ts'
import { TaskField, TaskFlag } from '../fields.tsx'
import { CurrentForm, type Form, setList, setValue, useForm } from '../form.ts'
import { Presets, usePresets } from '../SetupFold.tsx'
import { DocumentsQuestions } from './Documents.tsx'
import { JOBS, JOB_KINDS, type JobKind, placeWith } from './jobs.ts'
import { PullQuestions } from './Pull.tsx'
import { Advice, Offers, Question, type QuestionsProps, entryWith } from './questions.tsx'

export function JobChooser({ kind, onChoose }: { kind?: JobKind; onChoose: (kind: JobKind) => void }) {
  return (
    <RadioGroup.Root
      className="jobs"
      aria-label="The kind of job"
      value={kind ?? ''}
      onValueChange={(value) => onChoose(JOB_KINDS.find((each) => each === value) ?? 'other')}
    >
      {JOB_KINDS.map((each) => (
        <RadioGroup.Item key={each} value={each} className="panel">
          <strong>{JOBS[each].title}</strong> <span className="muted">{JOBS[each].gist}</span>
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  )
}

function CheckQuestions({ path, facts }: QuestionsProps) {
  const check = entryWith(useForm(), 'done_when', 'command')
  const command = textAt(check.draft, 'command')
  const offered = usePresets(path)
  return (
    <>
      <CurrentForm value={check}>
        <TaskField
          name="command"
          label="Command that must pass"
          placeholder="For example: npm test"
          hint="Nightdesk runs it itself. The agent cannot change the tests, or what runs them."
        />
        <Offers
          offers={facts?.commands}
          chosen={command}
          onChoose={(chosen) => setValue(check, 'command', chosen)}
        />
        <TaskFlag name="add_tests" hint="Those that exist stay protected." />
      </CurrentForm>
      {offered.presets.length > 0 && (
        <Question title="Does it need packages installed first?">
          <Presets {...offered} />
        </Question>
      )}
      <Advice example="It broke when prices gained a currency." />
    </>
  )
}

export function Prompt() {
  return <TaskField name="prompt" rows={4} placeholder="Say what to do, and what finished looks like." />
}

function OtherQuestions() {
  const form = useForm()
  const entry = entryWith(form, 'done_when', 'files')
  const others = listAt(form.draft, 'done_when').filter(
    (_check, place) => place !== placeWith(form.draft, 'done_when', 'files'),
  )
  // The question is optional, so an emptied answer takes its check with it, unless that says more.
  const check: Form = {
    ...entry,
    onChange: (draft) =>
      Object.keys(draft).length > 0 ? entry.onChange(draft) : setList(form, 'done_when', others),
  }
  return (
    <CurrentForm value={check}>
      <TaskField
        name="files"
        label="A file that it must write"
        placeholder="Optional. For example: summary.md"
        hint="The run is Verified only if it has written this. Other checks are under More settings."
      />
    </CurrentForm>
  )
}

const QUESTIONS: Record<JobKind, (props: QuestionsProps) => ReactNode> = {
  documents: DocumentsQuestions,
  check: CheckQuestions,
  pull: PullQuestions,
  other: OtherQuestions,
}

/** `hasOwnPrompt`: the job did not write it, so it is one of the questions. */
export function JobPanel({
  kind,
  hasOwnPrompt,
  ...props
}: QuestionsProps & { kind: JobKind; hasOwnPrompt: boolean }) {
  const form = useForm()
  const Questions = QUESTIONS[kind]
  return (
    <Panel title={JOBS[kind].title}>
      <TaskField
        name="folder"
        hint="The agent can change nothing outside it."
        beside={
          <ChooseButton kind="folder" onChoose={(path) => setValue(form, 'folder', path)}>
            Choose…
          </ChooseButton>
        }
      />
      {hasOwnPrompt && <Prompt />}
      <Questions {...props} />
      <TaskFlag name="staged" hint="It is applied when the checks pass, or when you say so." />
      <TaskField name="name" hint="What the Desk and Tasks call this job." />
    </Panel>
  )
}
