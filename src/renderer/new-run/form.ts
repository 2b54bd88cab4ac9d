import { createContext, use } from 'react'
import type { Problem } from '../../shared/api/tasks.ts'
import { NOTIFY_FIELDS } from '../components/notify.ts'
import { type Draft, mapOf, withList, withValue } from './draft.ts'

export interface Form {
  draft: Draft
  problems: Problem[]
  onChange: (draft: Draft) => void
}

/** The task's form or, inside an `Entry`, that entry's own. */
export const CurrentForm = createContext<Form>({ draft: {}, problems: [], onChange: () => undefined })

export const useForm = (): Form => use(CurrentForm)

/** The form's name for each key that it has a field for. */
const LABELS = new Map(
  Object.entries({
    name: 'Name',
    folder: 'Folder',
    prompt: 'What to do',
    instructions: 'Standing instructions',
    staged: 'Work on a copy',
    'items.files': 'Items to work through',
    'items.fields': 'Field',
    'items.rename': 'Rename each to',
    'items.table': 'Table',
    'items.second_reader': 'Second reader',
    'items.second_reader.provider': 'Second reader’s provider',
    'items.second_reader.model': 'Second reader’s model',
    'items.renamed_to': 'Done when renamed to',
    'items.produces': 'Done when it produces',
    'items.max_unknown': 'Most that may be unknown',
    'items.only_new': 'Only what is new',
    'items.separately': 'Work on each item separately',
    'items.parallel': 'Items at once',
    schedule: 'Schedule',
    resume_interrupted: 'Resume if interrupted',
    done_when: 'Check',
    'done_when.command': 'Command that must pass',
    'done_when.files': 'Files that must be written',
    'done_when.unchanged': 'Files that must stay unchanged',
    add_tests: 'May add tests',
    count: 'How many',
    columns: 'Column',
    unprotect: 'Unprotected path',
    polling: 'Polling rule',
    ...Object.fromEntries(NOTIFY_FIELDS.map(({ key, label }) => [`notify.${key}`, label])),
    agent: 'Agent',
    'agent.command': 'The agent’s command',
    effort: 'Effort',
    provider: 'Provider',
    model: 'Model',
    'price.input': 'Input price',
    'price.output': 'Output price',
    'limits.steps': 'Steps',
    'limits.usd': 'Spend, in US dollars',
    'limits.tokens': 'Tokens',
    'limits.time': 'Working time',
    'limits.context': 'Context, in tokens',
    'limits.tool_time': 'Time for one call',
    'limits.outage': 'Wait for the provider',
    'limits.approval_wait': 'Wait for a decision',
    permissions: 'Rules',
    'permissions.allow': 'Allow rule',
    'permissions.ask': 'Ask rule',
    'permissions.deny': 'Deny rule',
    protect: 'Protected path',
    append_only: 'Path that may only grow',
    'commands.env': 'Command variable',
    'commands.hosts': 'Host that commands may reach',
    'commands.setup': 'Set-up command',
    'commands.read': 'Folder that commands may read',
    network: 'Web service',
    url: 'Address',
    per_minute: 'Requests a minute',
    max_requests: 'Requests in all',
    schema: 'Schema file',
    headers: 'Header',
    mcpServers: 'MCP server',
    command: 'Program',
    args: 'Argument',
    env: 'Variable',
    cwd: 'Starts in',
    timeout: 'Time for one of its calls',
    disabled: 'Switched off',
    'hooks.before_tool': 'Hook before each call',
    'hooks.on_stop': 'Hook at the ending',
    redact: 'Redaction',
  }),
)

/** `network.0.url` is "Web service 1, Address". */
export function labelOf(key: string): string {
  const [, list = '', place, inner] = /^(.+?)\.(\d+)(?:\.(.+))?$/.exec(key) ?? []
  if (place)
    return `${labelOf(list)} ${Number(place) + 1}${inner ? `, ${LABELS.get(`${list}.${inner}`) ?? labelOf(inner)}` : ''}`
  const [, map = '', name = ''] = /^(commands\.env|items\.fields|[^.]+)\.(.+)$/.exec(key) ?? []
  if (LABELS.has(key) || !LABELS.has(map)) return LABELS.get(key) ?? key
  return `${labelOf(map)} ${name.replace(/\.(.+)/, (_whole, rest: string) => `, ${labelOf(rest)}`)}`
}

export const problemAt = ({ problems }: Form, key: string): string | undefined =>
  problems.find((problem) => problem.key === key)?.message

/** The problems at or below `key`, keyed from there. */
export function problemsUnder({ problems }: Form, key: string): Problem[] {
  return problems
    .filter((problem) => `${problem.key}.`.startsWith(`${key}.`))
    .map((problem) => ({ ...problem, key: problem.key.slice(key.length + 1) }))
}

export const setValue = (form: Form, key: string, value: unknown): void =>
  form.onChange(withValue(form.draft, key, value))

export const setList = (form: Form, key: string, entries: unknown[]): void =>
  form.onChange(withList(form.draft, key, entries))

/** One entry of a list or a map, as a form of its own. */
export function entryForm(form: Form, key: string, entry: unknown, onChange: Form['onChange']): Form {
  return { draft: mapOf(entry), problems: problemsUnder(form, key), onChange }
}
