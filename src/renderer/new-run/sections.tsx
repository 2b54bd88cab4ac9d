import { STEPS_PER_ITEM } from '../../shared/task/checks.ts'
import { limitsOf, limitsSchema } from '../../shared/task/task.ts'
import { formatCount, formatUsd } from '../../shared/text/format.ts'
import { NOTIFY_FIELDS } from '../components/notify.ts'
import { TestPage } from '../components/TestPage.tsx'
import { hasCommandAgent, isOn, textAt } from './draft.ts'
import { Fold, TaskField, TaskList } from './fields.tsx'
import { useForm } from './form.ts'

const DEFAULT_LIMITS = limitsSchema.parse({})

export function LimitsFold() {
  const form = useForm()
  const steps = isOn(form.draft, 'items.separately')
    ? `${STEPS_PER_ITEM} an item`
    : formatCount(limitsOf(DEFAULT_LIMITS).steps)
  const { data: set } = limitsSchema.safeParse(form.draft.limits ?? {})
  const gist = set
    ? `Stops at ${formatUsd(set.usd)}, or after ${set.time} of work`
    : 'Money, time, steps and tokens'
  return (
    <Fold name="limits" title="Limits" gist={gist} filled={false}>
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
    </Fold>
  )
}

export function WatchFolds() {
  const form = useForm()
  return (
    <>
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
    </>
  )
}
