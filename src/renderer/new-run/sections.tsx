import { useState } from 'react'
import { STEPS_PER_ITEM } from '../../shared/task/checks.ts'
import { limitsOf, limitsSchema } from '../../shared/task/task.ts'
import { formatCount } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Panel } from '../components/layout.tsx'
import { NOTIFY_FIELDS } from '../components/notify.ts'
import { TestPage } from '../components/TestPage.tsx'
import { Chooser } from './Chooser.tsx'
import { isOn, textAt, withValue } from './draft.ts'
import { Fold, TaskField, TaskFlag, TaskList } from './fields.tsx'
import type { Form } from './form.ts'

const DEFAULT_LIMITS = limitsSchema.parse({})

export function JobSection({ form }: { form: Form }) {
  const [choosing, setChoosing] = useState(false)
  return (
    <Panel title="The job">
      <div className="fields">
        <TaskField form={form} name="name" placeholder="Rename dockets" />
        <div className="wide">
          <TaskField
            form={form}
            name="folder"
            hint="The agent can reach nothing outside it."
            beside={<Button onClick={() => setChoosing(true)}>Choose…</Button>}
          />
        </div>
      </div>
      <TaskField
        form={form}
        name="prompt"
        rows={4}
        placeholder="Say what to do, and what finished looks like."
      />
      <TaskField
        form={form}
        name="instructions"
        rows={2}
        hint="Optional house rules, added to the system prompt."
      />
      <TaskFlag
        form={form}
        name="staged"
        hint="Staged: your folder changes only when the run’s work is applied."
      />
      <TaskField
        form={form}
        name="schedule"
        placeholder="For example: 0 2 * * *"
        hint="Optional. Minute, hour, day, month and weekday, as in cron. The saved task starts then, while Nightdesk is open."
      />
      {choosing && (
        <Chooser
          kind="folder"
          onChoose={(path) => form.onChange(withValue(form.draft, 'folder', path))}
          onClose={() => setChoosing(false)}
        />
      )}
    </Panel>
  )
}

export function LimitsSection({ form }: { form: Form }) {
  const steps = isOn(form.draft, 'items.separately')
    ? `${STEPS_PER_ITEM} an item`
    : formatCount(limitsOf(DEFAULT_LIMITS).steps)
  return (
    <Panel title="Limits">
      <p className="muted">
        The run ends at the first limit that it reaches. An empty field keeps the figure shown.
      </p>
      <div className="fields four">
        <TaskField form={form} name="limits.steps" numeric placeholder={steps} />
        <TaskField form={form} name="limits.usd" numeric placeholder={formatCount(DEFAULT_LIMITS.usd)} />
        <TaskField
          form={form}
          name="limits.tokens"
          numeric
          placeholder={formatCount(DEFAULT_LIMITS.tokens)}
        />
        <TaskField form={form} name="limits.time" placeholder={DEFAULT_LIMITS.time} />
      </div>
      <div className="fields">
        <TaskField
          form={form}
          name="limits.tool_time"
          placeholder={DEFAULT_LIMITS.tool_time}
          hint="A command, request or MCP call is cut off after this."
        />
        <TaskField
          form={form}
          name="limits.approval_wait"
          placeholder={DEFAULT_LIMITS.approval_wait}
          hint="With a time such as 30m, an unanswered request is denied."
        />
        <TaskField
          form={form}
          name="limits.context"
          numeric
          placeholder={formatCount(DEFAULT_LIMITS.context)}
          hint="Older steps are summarised to stay under this."
        />
      </div>
    </Panel>
  )
}

export function WatchSection({ form }: { form: Form }) {
  return (
    <section className="panel" aria-label="While it runs">
      <Fold form={form} name="notify" title="Paging" gist="How this task reaches you">
        <p className="muted">An empty field keeps what Settings says.</p>
        {NOTIFY_FIELDS.map(({ key, hint }) => (
          <TaskField
            key={key}
            form={form}
            name={`notify.${key}`}
            hint={hint}
            numeric={key === 'after_steps'}
          />
        ))}
        <TestPage webhook={textAt(form.draft, 'notify.webhook')} />
      </Fold>
      <Fold form={form} name="polling" title="Polling" gist="Calls that may repeat without halting the run">
        <TaskList
          form={form}
          name="polling"
          example="http_request(GET https://vendor.example/api/status)"
          hint="Written like a rule. It allows nothing, and the limits still hold."
        />
      </Fold>
    </section>
  )
}
