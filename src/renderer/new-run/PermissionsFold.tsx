import { type ComponentProps, useState } from 'react'
import { capitalised } from '../../shared/text/format.ts'
import { Choices } from '../components/Field.tsx'
import { useCall } from '../data/queries.ts'
import { COMMAND_TOOL, commandModeOf, commandsOf, withCommandMode, withCommands } from './commands.ts'
import { hasCommandAgent, rulesOf, rulingOf, withRule } from './draft.ts'
import { Fold, ListField } from './fields.tsx'
import { problemAt, useForm } from './form.ts'

const OPTIONS = { default: 'Default', allow: 'Allow', ask: 'Ask', deny: 'Deny' }

const COMMAND_OPTIONS = { off: 'Off', ask: 'Ask', allow: 'Allow', listed: 'Allow only these' }

const QUESTION_TOOL = 'ask_operator'
const QUESTION_OPTIONS = { default: 'Off', allow: 'Allow' }

function ToolChoice({ tool, ...choices }: { tool: string } & ComponentProps<typeof Choices>) {
  return (
    <div className="row tool-choice">
      <span>
        {choices.label} <code className="muted">{tool}</code>
      </span>
      <Choices {...choices} />
    </div>
  )
}

function Commands() {
  const form = useForm()
  const { draft, onChange } = form
  // An empty list leaves nothing in the file, but its field must stay for the first command.
  const [listing, setListing] = useState(commandModeOf(draft) === 'listed')
  const mode = listing && !rulingOf(draft, COMMAND_TOOL) ? 'listed' : commandModeOf(draft)
  const commands = commandsOf(draft, 'allow')
  const placeOf = (command = ''): number => rulesOf(draft, 'allow').indexOf(`${COMMAND_TOOL}(${command})`)

  function choose(chosen: string): void {
    setListing(chosen === 'listed')
    onChange(withCommandMode(draft, chosen))
  }

  return (
    <>
      <ToolChoice
        tool={COMMAND_TOOL}
        label="Run commands"
        value={mode}
        options={COMMAND_OPTIONS}
        onChange={choose}
      />
      {mode === 'listed' && (
        <ListField
          label="Allowed command"
          example="npm test*"
          hint="A * stands for any text. Every other command asks you first."
          entries={commands}
          problemOf={(place) =>
            place < commands.length
              ? problemAt(form, `permissions.allow.${placeOf(commands[place])}`)
              : undefined
          }
          onChange={(entries) => {
            setListing(true)
            onChange(withCommands(draft, 'allow', entries.map(String)))
          }}
        />
      )}
    </>
  )
}

function Permissions() {
  const form = useForm()
  const fileTools = useCall('fileTools', {}).value ?? []
  if (hasCommandAgent(form.draft))
    return (
      <p className="muted">
        A command agent runs its own tools, and asks you nothing. Protected files stay protected, and it
        reaches only the hosts that you list.
      </p>
    )
  return (
    <>
      <p className="muted">
        By default, deleting asks first, the other file tools are allowed and commands and questions are off.
        Commands run in a sandbox, and reach only the hosts that you list.
      </p>
      <div className="permissions">
        {fileTools.map(({ name: tool, doing }) => (
          <ToolChoice
            key={tool}
            tool={tool}
            label={capitalised(doing)}
            value={rulingOf(form.draft, tool) ?? 'default'}
            options={OPTIONS}
            onChange={(ruling) => form.onChange(withRule(form.draft, tool, ruling))}
          />
        ))}
        <Commands />
        <ToolChoice
          tool={QUESTION_TOOL}
          label="Ask you questions"
          value={rulingOf(form.draft, QUESTION_TOOL) === 'allow' ? 'allow' : 'default'}
          options={QUESTION_OPTIONS}
          onChange={(ruling) => form.onChange(withRule(form.draft, QUESTION_TOOL, ruling))}
        />
      </div>
    </>
  )
}

export function PermissionsFold() {
  return (
    <Fold name="permissions" title="Tools and permissions" gist="What it may do, and what asks you first">
      <Permissions />
    </Fold>
  )
}
