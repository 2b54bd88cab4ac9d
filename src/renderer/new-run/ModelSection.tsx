import { useId } from 'react'
import { DEFAULT_PROVIDER } from '../../shared/task/providers.ts'
import { DEFAULT_MODEL, EFFORTS } from '../../shared/task/task.ts'
import { Choices } from '../components/Field.tsx'
import { Panel } from '../components/layout.tsx'
import { Problem } from '../components/states.tsx'
import { useCall } from '../data/queries.ts'
import { ModelField } from '../settings/ModelField.tsx'
import { textAt, valueAt, withValue, without } from './draft.ts'
import { TaskField } from './fields.tsx'
import { type Form, labelOf, problemAt } from './form.ts'

const UNSET = 'default'

function ProviderChoice({ form, chosen, names }: { form: Form; chosen: string; names: string[] }) {
  const id = useId()
  const problem = problemAt(form, 'provider')
  // A model and its price belong to the provider that they were chosen for.
  const choose = (provider: string): void =>
    form.onChange({ ...without(without(form.draft, 'model'), 'price'), provider })
  return (
    <div className="field">
      <label htmlFor={id}>{labelOf('provider')}</label>
      <select
        id={id}
        className="input"
        value={chosen}
        aria-invalid={problem !== undefined}
        aria-describedby={problem && `${id}-note`}
        onChange={({ target }) => choose(target.value)}
      >
        {[...new Set([...names, chosen])].map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      {problem && (
        <p id={`${id}-note`} className="toned" data-tone="red">
          {problem}
        </p>
      )}
    </div>
  )
}

export function ModelSection({ form }: { form: Form }) {
  const { value, error } = useCall('providers', {})
  const providers = value?.providers ?? []
  const chosen = textAt(form.draft, 'provider') || DEFAULT_PROVIDER
  const isFree = providers.find(({ name }) => name === chosen)?.isFree
  const change = (key: string, text: string): void =>
    form.onChange(withValue(form.draft, key, text === '' ? undefined : text))
  return (
    <Panel title="The model">
      <div className="fields">
        <ProviderChoice form={form} chosen={chosen} names={providers.map(({ name }) => name)} />
        <div className="wide">
          <ModelField
            key={chosen}
            provider={chosen}
            value={textAt(form.draft, 'model')}
            placeholder={
              chosen === DEFAULT_PROVIDER
                ? DEFAULT_MODEL
                : isFree
                  ? 'Its model, if it has only one'
                  : undefined
            }
            problem={problemAt(form, 'model')}
            onChange={(model) => change('model', model)}
          />
        </div>
      </div>
      <Problem>{error}</Problem>
      {isFree && valueAt(form.draft, 'price') === undefined ? (
        <p className="muted">Models on {chosen} cost nothing, unless Settings gives them a price.</p>
      ) : (
        <>
          <div className="fields">
            <TaskField form={form} name="price.input" numeric />
            <TaskField form={form} name="price.output" numeric />
          </div>
          <p className="muted">
            Prices are US dollars per million tokens. Only a model with no known price needs them.
          </p>
        </>
      )}
      <div className="row wrap">
        Effort
        <Choices
          label="Effort"
          value={textAt(form.draft, 'effort') || UNSET}
          options={[UNSET, ...EFFORTS].map((effort) => ({ value: effort, label: effort }))}
          onChange={(effort) => change('effort', effort === UNSET ? '' : effort)}
        />
      </div>
    </Panel>
  )
}
