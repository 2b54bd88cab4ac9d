// Every key of the task, folded away below the job's own questions.
import { isSameData } from '../../shared/task/merge.ts'
import { ExactBlock } from '../components/Exact.tsx'
import { Problem } from '../components/states.tsx'
import { useCall } from '../data/queries.ts'
import { AgentFold } from './AgentFold.tsx'
import { BoundaryFolds } from './BoundaryFolds.tsx'
import { valueAt } from './draft.ts'
import { Fold, TaskField, TaskFlag } from './fields.tsx'
import { FinishFold } from './FinishFold.tsx'
import { CurrentForm, useForm } from './form.ts'
import { Prompt } from './jobs/JobPanel.tsx'
import { JOBS, type JobKind, isAmong } from './jobs/jobs.ts'
import { ModelFold } from './ModelFold.tsx'
import { PermissionsFold } from './PermissionsFold.tsx'
import { LimitsFold, WatchFolds } from './sections.tsx'

/** No question asks for these, so a task that has one is opened with them in view. */
const UNASKED = [
  'agent',
  'permissions',
  'protect',
  'append_only',
  'unprotect',
  'commands.env',
  'commands.read',
  'mcpServers',
  'hooks',
  'redact',
  'notify',
  'polling',
  'resume_interrupted',
]
const FOLDED = [...UNASKED, 'items', 'done_when', 'commands', 'network']

function TaskText() {
  const { value, error } = useCall('taskText', { draft: useForm().draft })
  return (
    <>
      <p className="muted">
        The command line can run this too. A saved file keeps its own comments and layout.
      </p>
      {value && <ExactBlock>{value}</ExactBlock>}
      <Problem>{error}</Problem>
    </>
  )
}

interface SettingsProps {
  kind: JobKind
  path?: string
  hasOwnPrompt: boolean
}

export function TaskSettings({ kind, path, hasOwnPrompt }: SettingsProps) {
  const form = useForm()
  const { starter, needs, asks, writes } = JOBS[kind]
  const { 'permissions.allow': allow, ...written } = writes(form.draft)
  const usual = { ...starter, ...written, ...(allow !== undefined && { permissions: { allow } }) }
  const hasMore = (kind === 'other' ? FOLDED : UNASKED).some((key) => {
    const value = valueAt(form.draft, key)
    return value !== undefined && key !== 'done_when' && !isSameData(value, valueAt(usual, key))
  })
  // A mistake in an answer is shown at its question, and opens no fold.
  const asked = [...Object.keys(needs), ...asks]
  const problems = form.problems.filter(({ key }) => !isAmong(asked, key))
  return (
    <section className="panel" aria-label="Settings of this task">
      <CurrentForm value={{ ...form, problems }}>
        <ModelFold />
        <LimitsFold />
        <Fold
          name={FOLDED}
          title="More settings"
          gist="Checks, permissions, connections, paging and the file itself"
          filled={path !== undefined && hasMore}
        >
          <div className="folds">
            <Fold name={[]} title="What the model is told" gist="The job, and standing instructions">
              {!hasOwnPrompt && <Prompt />}
              <TaskField
                name="instructions"
                rows={2}
                hint="Optional house rules, added to the system prompt."
              />
            </Fold>
            <FinishFold isAsked={kind !== 'other'} />
            <PermissionsFold />
            <AgentFold />
            <BoundaryFolds path={path} />
            <WatchFolds />
            <Fold
              name="resume_interrupted"
              title="Other schedules, and crashes"
              gist="Cron, and resuming unattended"
            >
              <TaskField
                name="schedule"
                placeholder="For example: 0 2 1 * *"
                hint="Minute, hour, day, month and weekday, as in cron."
              />
              <TaskFlag
                name="resume_interrupted"
                hint="After a crash or a restart, the service resumes it, three times at most."
              />
            </Fold>
            <Fold name={[]} title="The task file" gist="What this form writes">
              <TaskText />
            </Fold>
          </div>
        </Fold>
      </CurrentForm>
    </section>
  )
}
