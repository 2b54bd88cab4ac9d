import { NOTIFY_FIELDS } from '../components/notify.ts'
import { TestPage } from '../components/TestPage.tsx'
import { textAt } from './draft.ts'
import { TaskField, TaskList } from './fields.tsx'
import { Fold } from './Fold.tsx'
import type { Form } from './form.ts'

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
