import { AGENT_TITLES, BUILT_IN_AGENT } from '../../shared/task/agent.ts'
import { Choices, Field } from '../components/Field.tsx'
import { Caution, Problem } from '../components/states.tsx'
import { useCall } from '../data/queries.ts'
import { hasCommandAgent, textAt } from './draft.ts'
import { Fold } from './fields.tsx'
import { labelOf, problemAt, problemsUnder, setValue, useForm } from './form.ts'

function SdkState() {
  const { value, error } = useCall('agentSdk', {}, { refetchOnWindowFocus: true })
  if (error) return <Caution>{error}</Caution>
  return (
    value && (
      <p className="muted">
        Version {value.version} is installed. Every limit, rule and check holds for it. It needs an API key,
        and never uses a subscription.
      </p>
    )
  )
}

export function AgentFold() {
  const form = useForm()
  const kind = hasCommandAgent(form.draft) ? 'command' : textAt(form.draft, 'agent') || BUILT_IN_AGENT
  const setCommand = (command: string): void => setValue(form, 'agent', { command })
  const choose = (chosen: string): void =>
    chosen === 'command'
      ? setCommand('')
      : setValue(form, 'agent', chosen === BUILT_IN_AGENT ? undefined : chosen)
  return (
    <Fold name="agent" title="The agent" gist="Whose loop does the job">
      <div className="row wrap">
        <Choices label={labelOf('agent')} value={kind} options={AGENT_TITLES} onChange={choose} />
      </div>
      {kind === 'claude-agent-sdk' && <SdkState />}
      {kind === 'command' ? (
        <Field
          label={labelOf('agent.command')}
          value={textAt(form.draft, 'agent.command')}
          rows={2}
          placeholder={'For example: my-agent --yes "$NIGHTDESK_PROMPT"'}
          hint="It runs in the folder, in the sandbox, with the job in NIGHTDESK_PROMPT and a gateway for its provider. Exit 0 is its claim to be done."
          problem={problemsUnder(form, 'agent')[0]?.message}
          onChange={setCommand}
        />
      ) : (
        <Problem>{problemAt(form, 'agent')}</Problem>
      )}
    </Fold>
  )
}
