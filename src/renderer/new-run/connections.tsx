import { Plus } from 'lucide-react'
import { useState } from 'react'
import { networkEntrySchema } from '../../shared/task/connections.ts'
import { formatCount } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Checkbox, Choices } from '../components/Field.tsx'
import { Caution } from '../components/states.tsx'
import { listAt, mapAt, withList, withValue, without } from './draft.ts'
import { Entry, type EntryProps, Fold, NameAdder, NamedValues, TaskField, TaskList } from './fields.tsx'
import { type Form, entryForm, labelOf } from './form.ts'

const TRANSPORTS = [
  { value: 'stdio', label: 'A program (stdio)' },
  { value: 'http', label: 'An address (HTTP)' },
]

function WebService(props: EntryProps) {
  const { form } = props
  return (
    <Entry {...props}>
      <TaskField
        form={form}
        name="url"
        placeholder="https://vendor.example/api/"
        hint="This address, and whatever is below it."
      />
      <div className="fields">
        {(['per_minute', 'max_requests'] as const).map((name) => (
          <TaskField
            key={name}
            form={form}
            name={name}
            numeric
            placeholder={formatCount(networkEntrySchema.shape[name].parse(undefined))}
          />
        ))}
        <div className="wide">
          <TaskField
            form={form}
            name="schema"
            hint="Optional. A response that fails this JSON Schema is set aside."
          />
        </div>
      </div>
      <NamedValues form={form} name="headers" placeholder="Authorization" />
    </Entry>
  )
}

export function NetworkFold({ form }: { form: Form }) {
  const entries = listAt(form.draft, 'network')
  const change = (changed: unknown[]): void => form.onChange(withList(form.draft, 'network', changed))
  return (
    <Fold
      form={form}
      name="network"
      title="Web services"
      gist="The only addresses that it can send requests to"
    >
      {entries.map((entry, place) => (
        <WebService
          key={place}
          title={labelOf(`network.${place}`)}
          form={entryForm(form, `network.${place}`, entry, (changed) => change(entries.with(place, changed)))}
          onRemove={() => change(entries.toSpliced(place, 1))}
        />
      ))}
      <div className="row wrap">
        <Button onClick={() => change([...entries, {}])}>
          <Plus /> Add a web service
        </Button>
        <span className="muted">By default, GET is allowed and other methods ask.</span>
      </div>
    </Fold>
  )
}

function Program({ form }: { form: Form }) {
  const sandboxed = form.draft.sandbox !== false
  return (
    <>
      <TaskField form={form} name="command" placeholder="node" hint="It starts in the task's folder." />
      <TaskList form={form} name="args" example="server.js" />
      <NamedValues form={form} name="env" placeholder="API_TOKEN" />
      <Checkbox
        checked={sandboxed}
        onChange={() => form.onChange(withValue(form.draft, 'sandbox', sandboxed ? false : undefined))}
      >
        Keep it in the sandbox
      </Checkbox>
      {!sandboxed && (
        <Caution>Outside the sandbox, this server can reach all your files and the network.</Caution>
      )}
    </>
  )
}

function McpServer(props: EntryProps) {
  const { form } = props
  const [transport, setTransport] = useState('url' in form.draft ? 'http' : 'stdio')
  const [setAside, putAside] = useState({})

  /** The other kind's keys must leave the file, but they come back if the choice does. */
  function choose(chosen: string): void {
    setTransport(chosen)
    putAside(form.draft)
    form.onChange(setAside)
  }

  return (
    <Entry {...props}>
      <Choices label="Kind of server" value={transport} options={TRANSPORTS} onChange={choose} />
      {transport === 'stdio' ? (
        <Program form={form} />
      ) : (
        <>
          <TaskField form={form} name="url" placeholder="https://tools.example/mcp" />
          <NamedValues form={form} name="headers" placeholder="Authorization" />
        </>
      )}
    </Entry>
  )
}

export function McpFold({ form }: { form: Form }) {
  const servers = mapAt(form.draft, 'mcpServers')
  const change = (changed: unknown): void => form.onChange(withValue(form.draft, 'mcpServers', changed))
  return (
    <Fold form={form} name="mcpServers" title="MCP servers" gist="More tools, from other programs">
      {Object.entries(servers).map(([name, server]) => (
        <McpServer
          key={name}
          title={`${labelOf('mcpServers')} ${name}`}
          form={entryForm(form, `mcpServers.${name}`, server, (changed) =>
            change({ ...servers, [name]: changed }),
          )}
          onRemove={() => change(without(servers, name))}
        />
      ))}
      <NameAdder
        form={form}
        name="mcpServers"
        value={{}}
        placeholder="files"
        hint="A short name. Each of its tools asks first, unless a rule such as mcp__files__* allows it."
      />
    </Fold>
  )
}
