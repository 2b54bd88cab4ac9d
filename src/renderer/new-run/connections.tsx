import { Plus } from 'lucide-react'
import { useState } from 'react'
import { networkEntrySchema } from '../../shared/task/connections.ts'
import { formatCount } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Checkbox, Choices } from '../components/Field.tsx'
import { Caution } from '../components/states.tsx'
import { listAt, mapAt, without } from './draft.ts'
import {
  Entry,
  type EntryProps,
  Fold,
  NameAdder,
  NamedValues,
  TaskField,
  TaskList,
  entriesAt,
} from './fields.tsx'
import { entryForm, labelOf, setList, setValue, useForm } from './form.ts'

const TRANSPORTS = { stdio: 'A program (stdio)', http: 'An address (HTTP)' }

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
      <div className="row wrap">
        <Button onClick={() => setList(form, 'network', [...listAt(form.draft, 'network'), {}])}>
          <Plus /> Add a web service
        </Button>
        <span className="muted">By default, GET is allowed and other methods ask.</span>
      </div>
    </Fold>
  )
}

function Program() {
  const form = useForm()
  const sandboxed = form.draft.sandbox !== false
  return (
    <>
      <TaskField name="command" placeholder="node" hint="It starts in the task's folder." />
      <TaskList name="args" example="server.js" />
      <NamedValues name="env" placeholder="API_TOKEN" />
      <Checkbox checked={sandboxed} onChange={() => setValue(form, 'sandbox', sandboxed ? false : undefined)}>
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
        <Program />
      ) : (
        <>
          <TaskField name="url" placeholder="https://tools.example/mcp" />
          <NamedValues name="headers" placeholder="Authorization" />
        </>
      )}
    </Entry>
  )
}

export function McpFold() {
  const form = useForm()
  const servers = mapAt(form.draft, 'mcpServers')
  const change = (changed: unknown): void => setValue(form, 'mcpServers', changed)
  return (
    <Fold name="mcpServers" title="MCP servers" gist="More tools, from other programs">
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
        name="mcpServers"
        valueFor={() => ({})}
        placeholder="files"
        hint="A short name. Each of its tools asks first, unless a rule such as mcp__files__* allows it."
      />
    </Fold>
  )
}
