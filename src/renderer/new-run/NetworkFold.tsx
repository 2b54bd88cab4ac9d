import { Plus } from 'lucide-react'
import { networkEntrySchema } from '../../shared/task/connections.ts'
import { formatCount } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Problem } from '../components/states.tsx'
import { listAt } from './draft.ts'
import { Entry, type EntryProps, Fold, NamedValues, TaskField, entriesAt } from './fields.tsx'
import { problemAt, setList, useForm } from './form.ts'

function WebService(props: EntryProps) {
  return (
    <Entry {...props}>
      <TaskField
        name="url"
        placeholder="https://vendor.example/api/"
        hint="This address, and whatever is below it."
      />
      <div className="fields">
        {(['per_minute', 'max_requests'] as const).map((name) => (
          <TaskField
            key={name}
            name={name}
            numeric
            placeholder={formatCount(networkEntrySchema.shape[name].parse(undefined))}
          />
        ))}
        <div className="wide">
          <TaskField name="schema" hint="Optional. A response that fails this JSON Schema is set aside." />
        </div>
      </div>
      <NamedValues name="headers" placeholder="Authorization" />
    </Entry>
  )
}

export function NetworkFold() {
  const form = useForm()
  return (
    <Fold name="network" title="Web services" gist="The only addresses that it can send requests to">
      {entriesAt(form, 'network').map((entry, place) => (
        <WebService key={place} {...entry} />
      ))}
      <Problem>{problemAt(form, 'network')}</Problem>
      <div className="row wrap">
        <Button onClick={() => setList(form, 'network', [...listAt(form.draft, 'network'), {}])}>
          <Plus /> Add a web service
        </Button>
        <span className="muted">By default, GET is allowed and other methods ask.</span>
      </div>
    </Fold>
  )
}
