import { STEPS_PER_ITEM } from '../../shared/task/checks.ts'
import { limitsOf, limitsSchema } from '../../shared/task/task.ts'
import { formatCount } from '../../shared/text/format.ts'
import { Panel } from '../components/layout.tsx'
import { NOTIFY_FIELDS } from '../components/notify.ts'
import { TestPage } from '../components/TestPage.tsx'
import { ChooseButton } from './Chooser.tsx'
import { hasCommandAgent, isOn, textAt } from './draft.ts'
import { Fold, TaskField, TaskFlag, TaskList } from './fields.tsx'
import { setValue, useForm } from './form.ts'

const DEFAULT_LIMITS = limitsSchema.parse({})

export function JobSection() {
  const form = useForm()
  return (
    <Panel title="The job">
      <div className="fields">
        <TaskField name="name" placeholder="Rename dockets" />
        <div className="wide">
          <TaskField
            name="folder"
            hint="The agent can change nothing outside it."
            beside={
              <ChooseButton kind="folder" onChoose={(path) => setValue(form, 'folder', path)}>
                Choose…
              </ChooseButton>
            }
          />
        </div>
      </div>
      <TaskField name="prompt" rows={4} placeholder="Say what to do, and what finished looks like." />
      <TaskField name="instructions" rows={2} hint="Optional house rules, added to the system prompt." />
      <TaskFlag name="staged" hint="Staged: your folder changes only when the run’s work is applied." />
      <TaskField
        name="schedule"
        placeholder="For example: 0 2 * * *"
        hint="Optional. Minute, hour, day, month and weekday, as in cron. The saved task starts then, while the service or a console is up."
      />
      <TaskFlag
        name="resume_interrupted"
        hint="After a crash or a restart, the service resumes it, three times at most."
      />
    </Panel>
  )
}

export function LimitsSection() {
  const form = useForm()
  const steps = isOn(form.draft, 'items.separately')
    ? `${STEPS_PER_ITEM} an item`
    : formatCount(limitsOf(DEFAULT_LIMITS).steps)
  return (
    <Panel title="Limits">
      <p className="muted">
        The run ends at the first limit that it reaches. An empty field keeps the figure shown.
      </p>
      <div className="fields four">
        <TaskField name="limits.steps" numeric placeholder={steps} />
        <TaskField name="limits.usd" numeric placeholder={formatCount(DEFAULT_LIMITS.usd)} />
        <TaskField name="limits.tokens" numeric placeholder={formatCount(DEFAULT_LIMITS.tokens)} />
        <TaskField name="limits.time" placeholder={DEFAULT_LIMITS.time} />
      </div>
      <div className="fields four">
        <TaskField
          name="limits.tool_time"
          placeholder={DEFAULT_LIMITS.tool_time}
          hint={`${hasCommandAgent(form.draft) ? 'A check or a set-up command' : 'A command, request or MCP call'} is cut off after this.`}
        />
        <TaskField
          name="limits.approval_wait"
          placeholder={DEFAULT_LIMITS.approval_wait}
          hint="With a time such as 30m, an unanswered request is denied."
        />
        <TaskField
          name="limits.outage"
          placeholder={DEFAULT_LIMITS.outage}
          hint="An outage is waited out for this long, which is not working time."
        />
        <TaskField
          name="limits.context"
          numeric
          placeholder={formatCount(DEFAULT_LIMITS.context)}
          hint={
            hasCommandAgent(form.draft)
              ? 'A command agent manages its own.'
              : 'Older steps are summarised to stay under this.'
          }
        />
      </div>
    </Panel>
  )
}

export function WatchSection() {
  const form = useForm()
  return (
    <section className="panel" aria-label="While it runs">
      <Fold name="notify" title="Paging" gist="How this task reaches you">
        <p className="muted">An empty field keeps what Settings says.</p>
        {NOTIFY_FIELDS.map(({ key, hint }) => (
          <TaskField key={key} name={`notify.${key}`} hint={hint} numeric={key === 'after_steps'} />
        ))}
        <TestPage
          webhook={textAt(form.draft, 'notify.webhook')}
          replies={textAt(form.draft, 'notify.replies')}
          withSettings
        />
      </Fold>
      <Fold name="polling" title="Polling" gist="Calls that may repeat without halting the run">
        <TaskList
          name="polling"
          example="http_request(GET https://vendor.example/api/status)"
          hint="Written like a rule. It allows nothing, and the limits still hold."
        />
      </Fold>
    </section>
  )
}
