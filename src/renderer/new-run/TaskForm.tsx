import { useState } from 'react'
import { FIRST_ITEMS } from '../../shared/task/checks.ts'
import { formatList } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { ServiceLacks } from '../components/ServiceLacks.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAction, useCall } from '../data/queries.ts'
import { showRun } from '../data/route.ts'
import { type Draft, isOn, textAt } from './draft.ts'
import { type EditorProps, type TaskEditor, useTaskEditor } from './editor.ts'
import { CurrentForm } from './form.ts'
import { JobChooser, JobPanel } from './jobs/JobPanel.tsx'
import { JOBS, type JobKind, followed, isAmong, kindOf, startedAs, unanswered } from './jobs/jobs.ts'
import { OcrNote } from './OcrNote.tsx'
import { PreviewView } from './PreviewView.tsx'
import { Problems, SaveStatus } from './saving.tsx'
import { TaskSettings } from './TaskSettings.tsx'
import { WhenSection } from './WhenSection.tsx'

/** Files may have been put in the folder while the window was behind another. */
const AS_IT_CHANGES = { delayMs: 200, refetchOnWindowFocus: true }

function JobForm({ kind, editor }: { kind: JobKind; editor: TaskEditor }) {
  const { path, draft, isSaved, save } = editor
  const job = JOBS[kind]
  const action = useAction()
  const input = { path, draft }
  const check = useCall('checkTask', input, { delayMs: AS_IT_CHANGES.delayMs })
  const preview = useCall('previewTask', input, AS_IT_CHANGES)
  const looked = useCall('folderFacts', { path, folder: textAt(draft, 'folder') }, AS_IT_CHANGES)
  const facts = looked.error ? null : looked.value
  const [hasOwnPrompt] = useState(kind === 'other' || draft.prompt !== job.writes(draft).prompt)
  const onChange = (changed: Draft): void =>
    editor.onChange(followed(job, draft, changed, { isNew: !path, facts }))

  // What has not been filled in yet is asked for, not marked as a mistake.
  // A saved task may be made into any other, so its job needs nothing more of it.
  const missing = unanswered(path ? JOBS.other : job, draft)
  const missingKeys = missing.map(([key]) => key)
  const found = check.value?.problems.filter(({ key, stray }) => stray || !isAmong(missingKeys, key)) ?? []
  // A field's own problem says more than that of the entry around it.
  const problems = found.filter(
    ({ key, stray }) => stray || !found.some((inner) => inner.key.startsWith(`${key}.`)),
  )
  const isAnswered = missing.length === 0
  const briefing = isAnswered ? check.value?.briefing : null
  const canStart = !check.stale && !check.error && Boolean(briefing) && problems.length === 0 && !action.busy

  const start = (tryFirst?: number): void =>
    action.run(async () => showRun(await call('startTask', { path: await save(), tryFirst })))

  return (
    <div className="task-form">
      <div className="stack">
        <CurrentForm value={{ draft, problems, onChange }}>
          <JobPanel kind={kind} path={path} facts={facts} hasOwnPrompt={hasOwnPrompt} />
          <WhenSection />
          <TaskSettings kind={kind} path={path} hasOwnPrompt={hasOwnPrompt} />
        </CurrentForm>
      </div>
      <section className="panel before-start" aria-label="Before you start">
        {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard has to scroll it */}
        <div className="stack" tabIndex={0}>
          <h2>Before you start</h2>
          {!isAnswered && (
            <p className="muted">
              First {formatList(missing.map(([, words]) => words))}. This then shows what it will do, what
              will be checked and the most that it can cost.
            </p>
          )}
          <Problems draft={draft} problems={problems} onChange={onChange} />
          {textAt(draft, 'items.files') && <OcrNote files={textAt(draft, 'items.files')} />}
          {briefing && <ServiceLacks {...input} />}
          <PreviewView preview={isAnswered && !preview.error ? preview.value : null} briefing={briefing} />
        </div>
        <div className="stack">
          <Problem>{action.error ?? check.error ?? preview.error ?? looked.error}</Problem>
          <div className="row wrap">
            <Button primary disabled={!canStart} onClick={() => start()}>
              Save and start
            </Button>
            {isOn(draft, 'items.separately') && (
              <Button
                title="Stops after five items, and shows what the rest should cost"
                disabled={!canStart}
                onClick={() => start(FIRST_ITEMS)}
              >
                Try the first five
              </Button>
            )}
            <Button disabled={isSaved || !isAnswered || action.busy} onClick={() => action.run(save)}>
              Save only
            </Button>
          </div>
          <SaveStatus editor={editor} />
        </div>
      </section>
    </div>
  )
}

export function TaskForm(props: EditorProps) {
  const editor = useTaskEditor(props)
  const { path, draft } = editor
  // It is fixed from here on, so that no answer can take the questions away.
  const [kind, setKind] = useState(kindOf(draft) ?? (path ? 'other' : undefined))
  const [earlier, setEarlier] = useState<Partial<Record<JobKind, Draft>>>({})

  function choose(chosen: JobKind): void {
    if (kind) setEarlier({ ...earlier, [kind]: draft })
    setKind(chosen)
    editor.onChange(startedAs(JOBS[chosen], draft, earlier[chosen]))
  }

  function discard(): void {
    editor.discard()
    setEarlier({})
    if (!path) setKind(undefined)
  }

  return (
    <>
      {!path && <JobChooser kind={kind} onChoose={choose} />}
      {kind ? (
        <JobForm key={kind} kind={kind} editor={{ ...editor, discard }} />
      ) : (
        'folder' in draft && (
          <p className="muted prose">
            The folder is <code>{textAt(draft, 'folder')}</code>. Choose what to do there.
          </p>
        )
      )}
    </>
  )
}
