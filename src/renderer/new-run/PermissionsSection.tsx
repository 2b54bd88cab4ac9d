import { Exact } from '../components/Exact.tsx'
import { Choices } from '../components/Field.tsx'
import { Panel } from '../components/Page.tsx'
import { VERDICTS, rulesOf, verdictOf, withRule } from './draft.ts'
import type { Form } from './sections.tsx'

const TOOLS = new Map([
  ['list_files', 'List files'],
  ['read_file', 'Read a file'],
  ['search_files', 'Search in files'],
  ['write_file', 'Write a file'],
  ['edit_file', 'Edit a file'],
  ['move_file', 'Move or rename a file'],
  ['delete_file', 'Delete a file'],
])

const OPTIONS = [
  { value: 'default', label: 'Default' },
  { value: 'allow', label: 'Allow' },
  { value: 'ask', label: 'Ask' },
  { value: 'deny', label: 'Deny' },
]

export function PermissionsSection({ form: { draft, onChange } }: { form: Form }) {
  const otherRules = VERDICTS.flatMap((verdict) =>
    rulesOf(draft, verdict)
      .map((rule) => ({ verdict, rule, text: typeof rule === 'string' ? rule : JSON.stringify(rule) }))
      .filter(({ text }) => !TOOLS.has(text)),
  )
  return (
    <Panel title="Tools and permissions">
      <p className="muted">By default, deleting asks first and the rest is allowed.</p>
      <ul className="permissions">
        {[...TOOLS].map(([tool, label]) => (
          <li key={tool} className="row">
            <span className="truncate">
              {label} <code className="muted">{tool}</code>
            </span>
            <Choices
              label={label}
              value={verdictOf(draft, tool) ?? 'default'}
              options={OPTIONS}
              onChange={(verdict) => onChange(withRule(draft, tool, verdict))}
            />
          </li>
        ))}
        {otherRules.map(({ verdict, rule, text }, index) => (
          <li key={index} className="row">
            <span className="prose">
              {verdict}{' '}
              <code>
                <Exact>{text}</Exact>
              </code>
            </span>
            <button
              type="button"
              className="button"
              aria-label={`Remove ${text}`}
              onClick={() => onChange(withRule(draft, rule))}
            >
              Remove
            </button>
          </li>
        ))}
      </ul>
    </Panel>
  )
}
