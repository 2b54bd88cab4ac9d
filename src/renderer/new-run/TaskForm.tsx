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
import { isOn, textAt, valueAt } from './draft.ts'
import { type EditorProps, useTaskEditor } from './editor.ts'
import { FinishSection } from './FinishSection.tsx'
import { CurrentForm } from './form.ts'
import { ModelSection } from './ModelSection.tsx'
import { OcrNote } from './OcrNote.tsx'
import { PermissionsSection } from './PermissionsSection.tsx'
import { Problems, SaveStatus } from './saving.tsx'
import { JobSection, LimitsSection, WatchSection } from './sections.tsx'

const CHECK_DELAY_MS = 200
const REQUIRED = ['folder', 'prompt']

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

export function TaskForm(props: EditorProps) {
  const editor = useTaskEditor(props)
  const { path, draft, isSaved, onChange, save } = editor
  const action = useAction()
  const input = { path, draft }
  const check = useCall('checkTask', input, { delayMs: CHECK_DELAY_MS })

  // What has not been filled in yet is asked for, not marked as a mistake.
  const missing = REQUIRED.filter((key) => valueAt(draft, key) === undefined)
  const found = check.value?.problems.filter(({ key }) => !missing.includes(key)) ?? []
  // A field's own problem says more than that of the entry around it.
  const problems = found.filter(
    ({ key, stray }) => stray || !found.some((inner) => inner.key.startsWith(`${key}.`)),
  )
  const briefing = check.value?.briefing
  const canStart = !check.stale && !check.error && Boolean(briefing) && problems.length === 0 && !action.busy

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
          <BoundarySection path={path} />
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
        <Problems draft={draft} problems={problems} onChange={onChange} />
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
        <SaveStatus editor={editor} />
      </Panel>
    </div>
  )
}
