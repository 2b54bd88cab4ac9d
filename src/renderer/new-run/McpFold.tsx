import { useState } from 'react'
import { mcpServerSchema } from '../../shared/task/mcp-servers.ts'
import { formatList } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Checkbox, Choices, Field } from '../components/Field.tsx'
import { Caution } from '../components/states.tsx'
import { type Draft, isOn, mapAt, without } from './draft.ts'
import {
  Entry,
  type EntryProps,
  Fold,
  NameAdder,
  NamedValues,
  TaskField,
  TaskFlag,
  TaskList,
} from './fields.tsx'
import { entryForm, labelOf, setValue, useForm } from './form.ts'
import { serversPasted } from './pasted-servers.ts'

const TRANSPORTS = { stdio: 'A program', http: 'An address' }
const URL_KEYS = ['httpUrl', 'url', 'serverUrl']

const urlKeyOf = (entry: Draft) => URL_KEYS.find((key) => key in entry)

/** The fields show Nightdesk's keys. An entry that cannot be read stays as it is, to be mended. */
function inOwnWords(entry: unknown): unknown {
  const { data } = mcpServerSchema.safeParse(entry)
  if (!data) return entry
  const isUsual = (key: string, value: unknown) =>
    key === 'sandbox' ? value === true : key !== 'includeTools' && /^(\[\]|\{\})$/.test(JSON.stringify(value))
  return Object.fromEntries(Object.entries(data).filter(([key, value]) => !isUsual(key, value)))
}

function Program() {
  const form = useForm()
  const sandboxed = form.draft.sandbox === undefined || isOn(form.draft, 'sandbox')
  return (
    <>
      <TaskField name="command" placeholder="node" />
      <TaskList name="args" example="server.js" />
      <NamedValues name="env" placeholder="API_TOKEN" />
      <TaskField name="cwd" placeholder="The task's folder" />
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
  const [urlKey] = useState(urlKeyOf(form.draft))
  const [transport, setTransport] = useState(urlKey ? 'http' : 'stdio')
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
          <TaskField name={urlKey ?? 'url'} label={labelOf('url')} placeholder="https://tools.example/mcp" />
          <NamedValues name="headers" placeholder="Authorization" />
        </>
      )}
      <TaskField
        name="timeout"
        numeric
        hint="Optional, such as 90s. The run's time for one call still holds."
      />
      <TaskFlag name="disabled" hint="It stays in the task, and is not started" />
    </Entry>
  )
}

function Paste({ servers, onAdd }: { servers: Draft; onAdd: (added: Draft) => void }) {
  const [text, setText] = useState('')
  const found = Object.entries(serversPasted(text))
  const taken = found.flatMap(([name]) => (Object.hasOwn(servers, name) ? [name] : []))
  const problem =
    found.length === 0
      ? 'is not JSON that names a server with a command or a url'
      : taken.length > 0 && `names ${formatList(taken)}, which the task already has`

  function add(): void {
    onAdd(Object.fromEntries(found.map(([name, entry]) => [name, inOwnWords(entry)])))
    setText('')
  }

  return (
    <Field
      label="Settings from another client"
      rows={3}
      value={text}
      placeholder={'{ "mcpServers": { … } }'}
      hint="Paste them from Claude, Cursor, Cline, VS Code, Gemini CLI or Windsurf."
      problem={(text.trim() && problem) || undefined}
      onChange={setText}
      beside={
        <Button disabled={problem !== false} onClick={add}>
          Add servers
        </Button>
      }
    />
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
      <Paste servers={servers} onAdd={(added) => change({ ...servers, ...added })} />
    </Fold>
  )
}
