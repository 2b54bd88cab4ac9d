import { useState } from 'react'
import type { Problem } from '../../shared/api.ts'
import { formatCount } from '../../shared/format.ts'
import { DEFAULT_MODEL, EFFORTS, limitsSchema } from '../../shared/task.ts'
import { Choices, Field, type FieldProps } from '../components/Field.tsx'
import { Panel } from '../components/Page.tsx'
import { Chooser } from './Chooser.tsx'
import { type Draft, numberOrText, textAt, withValue } from './draft.ts'

export interface Form {
  draft: Draft
  problems: Problem[]
  onChange: (draft: Draft) => void
}

const DEFAULT_LIMITS = limitsSchema.parse({})
const UNSET = 'default'

/** The form's name for each key that it has a field for. */
export const LABELS: Record<string, string> = {
  name: 'Name',
  folder: 'Folder',
  prompt: 'What to do',
  instructions: 'Standing instructions',
  model: 'Model',
  'price.input': 'Input price',
  'price.output': 'Output price',
  'limits.steps': 'Steps',
  'limits.usd': 'Spend, in US dollars',
  'limits.tokens': 'Tokens',
  'limits.time': 'Working time',
}

interface TaskFieldProps extends Pick<FieldProps, 'hint' | 'rows' | 'placeholder' | 'beside'> {
  form: Form
  name: string
  numeric?: boolean
}

function TaskField({ form: { draft, problems, onChange }, name, numeric, ...rest }: TaskFieldProps) {
  const change = (text: string): void =>
    onChange(withValue(draft, name, text === '' ? undefined : numeric ? numberOrText(text) : text))
  return (
    <Field
      {...rest}
      label={LABELS[name] ?? name}
      value={textAt(draft, name)}
      problem={problems.find(({ key }) => key === name)?.message}
      onChange={change}
    />
  )
}

export function JobSection({ form }: { form: Form }) {
  const [choosing, setChoosing] = useState(false)
  return (
    <Panel title="The job">
      <div className="fields">
        <TaskField form={form} name="name" placeholder="Rename dockets" />
        <div className="wide">
          <TaskField
            form={form}
            name="folder"
            hint="The agent can reach nothing outside it."
            beside={
              <button type="button" className="button" onClick={() => setChoosing(true)}>
                Choose…
              </button>
            }
          />
        </div>
      </div>
      <TaskField
        form={form}
        name="prompt"
        rows={4}
        placeholder="Say what to do, and what finished looks like."
      />
      <TaskField
        form={form}
        name="instructions"
        rows={2}
        hint="Optional house rules, added to the system prompt."
      />
      {choosing && (
        <Chooser
          kind="folder"
          onChoose={(path) => form.onChange(withValue(form.draft, 'folder', path))}
          onClose={() => setChoosing(false)}
        />
      )}
    </Panel>
  )
}

export function LimitsSection({ form }: { form: Form }) {
  return (
    <Panel title="Limits">
      <p className="muted">
        The run ends at the first limit that it reaches. An empty field keeps the figure shown.
      </p>
      <div className="fields four">
        <TaskField form={form} name="limits.steps" numeric placeholder={formatCount(DEFAULT_LIMITS.steps)} />
        <TaskField form={form} name="limits.usd" numeric placeholder={formatCount(DEFAULT_LIMITS.usd)} />
        <TaskField
          form={form}
          name="limits.tokens"
          numeric
          placeholder={formatCount(DEFAULT_LIMITS.tokens)}
        />
        <TaskField form={form} name="limits.time" placeholder={DEFAULT_LIMITS.time} />
      </div>
    </Panel>
  )
}

export function ModelSection({ form }: { form: Form }) {
  return (
    <Panel title="The model">
      <div className="fields">
        <div className="wide">
          <TaskField form={form} name="model" placeholder={DEFAULT_MODEL} />
        </div>
        <TaskField form={form} name="price.input" numeric />
        <TaskField form={form} name="price.output" numeric />
      </div>
      <p className="muted">
        Prices are US dollars per million tokens. Only a model that Settings does not list needs them.
      </p>
      <div className="row wrap">
        Effort
        <Choices
          label="Effort"
          value={textAt(form.draft, 'effort') || UNSET}
          options={[UNSET, ...EFFORTS].map((value) => ({ value, label: value }))}
          onChange={(effort) =>
            form.onChange(withValue(form.draft, 'effort', effort === UNSET ? undefined : effort))
          }
        />
      </div>
    </Panel>
  )
}
