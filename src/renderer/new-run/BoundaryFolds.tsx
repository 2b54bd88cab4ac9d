import { PERSONAL_DATA } from '../../shared/task/task.ts'
import { Checkbox } from '../components/Field.tsx'
import { Problem } from '../components/states.tsx'
import { useCall } from '../data/queries.ts'
import { McpFold } from './McpFold.tsx'
import { COMMAND_TOOL, commandIn, commandModeOf } from './commands.ts'
import { NetworkFold } from './NetworkFold.tsx'
import { RULINGS, asText, listAt, rulesOf } from './draft.ts'
import { Fold, NamedValues, TaskList } from './fields.tsx'
import { problemAt, problemsUnder, setList, useForm } from './form.ts'
import { SetupFold } from './SetupFold.tsx'

const PERSONAL_LABELS = { email: 'Email addresses', phone: 'Phone numbers', card: 'Card numbers' }

function RulesFold() {
  const form = useForm()
  const fileTools = useCall('fileTools', {}).value
  const listsCommands = commandModeOf(form.draft) === 'listed'
  const isAmongChoices = (ruling: string, rule: string): boolean =>
    !fileTools ||
    fileTools.some(({ name }) => name === rule) ||
    rule === COMMAND_TOOL ||
    (listsCommands && ruling === 'allow' && commandIn(rule) !== undefined)
  const filled = RULINGS.some((ruling) =>
    rulesOf(form.draft, ruling).some((rule) => !isAmongChoices(ruling, asText(rule))),
  )
  return (
    <Fold name="permissions" title="Rules" gist="Allow, ask or deny by pattern" filled={filled}>
      <p className="muted">
        A rule is <code>tool</code> or <code>tool(pattern)</code>. Deny beats ask, and ask beats allow. The
        choices above are rules too, and appear here.
      </p>
      <Problem>{problemAt(form, 'permissions')}</Problem>
      <TaskList name="permissions.allow" example="delete_file(tmp/**)" />
      <TaskList name="permissions.ask" example="write_file(prices/**)" />
      <TaskList name="permissions.deny" example="read_file(private/**)" />
    </Fold>
  )
}

function RedactionFold() {
  const form = useForm()
  const chosen = listAt(form.draft, 'redact')
  const toggle = (kind: string): void =>
    setList(
      form,
      'redact',
      chosen.includes(kind) ? chosen.filter((other) => other !== kind) : [...chosen, kind],
    )
  const unknown = chosen.map(asText).filter((kind) => !Object.hasOwn(PERSONAL_LABELS, kind))
  const kinds = [
    ...PERSONAL_DATA.map((kind) => [kind, PERSONAL_LABELS[kind]] as const),
    ...unknown.map((kind) => [kind, kind] as const),
  ]
  return (
    <Fold name="redact" title="Redaction" gist="Keep personal data from the model and the log">
      <p className="muted">Known kinds of key and token are always redacted. Also redact:</p>
      <div className="fields">
        {kinds.map(([kind, label]) => (
          <Checkbox key={kind} checked={chosen.includes(kind)} onChange={() => toggle(kind)}>
            {label}
          </Checkbox>
        ))}
      </div>
      <Problem>{problemsUnder(form, 'redact')[0]?.message}</Problem>
    </Fold>
  )
}

export function BoundaryFolds({ path }: { path?: string }) {
  return (
    <>
      <RulesFold />
      <Fold name="protect" title="Protected files" gist="Can be read, never changed">
        <TaskList
          name="protect"
          example="originals/**"
          hint="Patterns within the folder. The task file and .git are always protected."
        />
      </Fold>
      <Fold
        name="append_only"
        title="Files that may only grow"
        gist="Can be added to, and what is there stays"
      >
        <TaskList
          name="append_only"
          example="ledger.csv"
          hint="Patterns within the folder. This holds for every tool and command."
        />
      </Fold>
      <SetupFold path={path} />
      <Fold
        name={['commands.env', 'commands.read']}
        title="Commands and checks"
        gist="Their variables, and more folders to read"
      >
        <NamedValues name="commands.env" placeholder="For example: TZ" />
        <TaskList
          name="commands.read"
          example="../shared-lib"
          hint="Relative to the task file. Nothing in it can be changed."
        />
      </Fold>
      <NetworkFold />
      <McpFold />
      <Fold name="hooks" title="Hooks" gist="Your own commands, before a call or at the ending">
        <p className="muted">
          A hook runs outside the sandbox, in the task file's folder, and gets the event as JSON on its input.
        </p>
        <TaskList
          name="hooks.before_tool"
          example="./gate.sh"
          hint="If it fails or hangs, the call is blocked."
        />
        <TaskList name="hooks.on_stop" example="./tell-me.sh" />
      </Fold>
      <RedactionFold />
    </>
  )
}
