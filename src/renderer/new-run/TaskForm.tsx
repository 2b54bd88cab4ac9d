import { useState } from 'react'
import type { Briefing } from '../../shared/api/tasks.ts'
import { FIRST_ITEMS } from '../../shared/task/checks.ts'
import { Button } from '../components/Button.tsx'
import { Panel } from '../components/layout.tsx'
import { ServiceLacks } from '../components/ServiceLacks.tsx'
import { Caution, Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAction, useCall } from '../data/queries.ts'
import { showRun } from '../data/route.ts'
import { AgentSection } from './AgentSection.tsx'
import { BoundarySection } from './BoundarySection.tsx'
import { type Draft, isOn, textAt, valueAt } from './draft.ts'
import { FinishSection } from './FinishSection.tsx'
import { CurrentForm, labelOf } from './form.ts'
import { ModelSection } from './ModelSection.tsx'
import { OcrNote } from './OcrNote.tsx'
import { PermissionsSection } from './PermissionsSection.tsx'
import { JobSection, LimitsSection, WatchSection } from './sections.tsx'
import { type ModelChoice, keepUnsaved, unsaved, unsavedWith } from './unsaved.ts'

const CHECK_DELAY_MS = 200
const REQUIRED = ['folder', 'prompt']

const CHANGED_ELSEWHERE =
  'The task file has changed since you opened it. Saving again replaces it with this form.'

const isSame = (one: Draft, other: Draft): boolean => JSON.stringify(one) === JSON.stringify(other)

function BriefingView({ briefing }: { briefing: Briefing }) {
  const parts = {
    ...(briefing.items && { 'What it has to do': [briefing.items] }),
    'What it can reach': briefing.reach,
    'What will ask you first': briefing.asks.length > 0 ? briefing.asks : ['Nothing.'],
    'The most that it can cost': [briefing.cost],
  }
  return (
    <>
      {briefing.warnings.map((warning) => (
        <Caution key={warning}>{warning}</Caution>
      ))}
      {Object.entries(parts).map(([title, sentences]) => (
        <div key={title}>
          <h3 className="caption">{title}</h3>
          {sentences.map((sentence) => (
            <p key={sentence} className="prose">
              {sentence}
            </p>
          ))}
        </div>
      ))}
    </>
  )
}

interface TaskFormProps {
  file?: { path: string; draft: Draft }
  /** What a new task starts with. */
  usualModel?: ModelChoice
}

export function TaskForm({ file, usualModel }: TaskFormProps) {
  const [saved, setSaved] = useState(file)
  const [draft, setDraft] = useState<Draft>(file?.draft ?? unsavedWith(usualModel))
  const action = useAction()
  const input = { ...(saved && { path: saved.path }), draft }
  const check = useCall('checkTask', input, { delayMs: CHECK_DELAY_MS })

  // What has not been filled in yet is asked for, not marked as a mistake.
  const missing = REQUIRED.filter((key) => valueAt(draft, key) === undefined)
  const found = check.value?.problems.filter(({ key }) => !missing.includes(key)) ?? []
  // A field's own problem says more than that of the entry around it.
  const problems = found.filter(({ key }) => !found.some((inner) => inner.key.startsWith(`${key}.`)))
  const briefing = check.value?.briefing
  const isSaved = saved !== undefined && isSame(saved.draft, draft)
  const canStart = !check.stale && !check.error && Boolean(briefing) && problems.length === 0 && !action.busy

  function onChange(changed: Draft): void {
    setDraft(changed)
    if (!saved) keepUnsaved(changed, usualModel)
  }

  /** Leaves the file saying what the form says, so that a run is the task that was briefed. */
  async function save(): Promise<string> {
    if (saved) {
      const onDisk = await call('readTask', { path: saved.path })
      setSaved(onDisk)
      if (isSame(onDisk.draft, draft)) return saved.path
      if (!isSame(onDisk.draft, saved.draft)) throw new Error(CHANGED_ELSEWHERE)
    }
    const written = await call('readTask', await call('saveTask', input))
    if (!saved) unsaved.set({})
    setSaved(written)
    setDraft((current) => (current === draft ? written.draft : current))
    return written.path
  }

  const start = (tryFirst?: number): void =>
    action.run(async () => showRun(await call('startTask', { path: await save(), tryFirst })))

  return (
    <div className="task-form">
      <div className="stack">
        <CurrentForm value={{ draft, problems, onChange }}>
          <JobSection />
          <AgentSection />
          <FinishSection />
          <LimitsSection />
          <PermissionsSection />
          <BoundarySection path={saved?.path} />
          <WatchSection />
          <ModelSection />
        </CurrentForm>
      </div>
      <Panel title="Before you start">
        {missing.length > 0 && (
          <p className="muted">
            Choose a folder and say what to do. This then shows what the agent can reach, what will ask you
            first and the most that it can cost.
          </p>
        )}
        {textAt(draft, 'items.files') && <OcrNote files={textAt(draft, 'items.files')} />}
        {briefing && <ServiceLacks {...input} />}
        {briefing && <BriefingView briefing={briefing} />}
        {problems.map(({ key, message }) => (
          <Problem key={key + message}>{key ? `${labelOf(key)}: ${message}` : message}</Problem>
        ))}
        <Problem>{action.error ?? check.error}</Problem>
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
          <Button disabled={isSaved || missing.length > 0 || action.busy} onClick={() => action.run(save)}>
            Save only
          </Button>
        </div>
        <output className="muted prose">
          {saved && (
            <>
              {isSaved ? 'Saved in' : 'Changes are not yet saved to'} <code>{saved.path}</code>
            </>
          )}
        </output>
      </Panel>
    </div>
  )
}
