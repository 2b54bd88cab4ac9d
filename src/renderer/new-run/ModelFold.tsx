import { DEFAULT_PROVIDER } from '../../shared/task/providers.ts'
import { DEFAULT_MODEL, EFFORTS } from '../../shared/task/task.ts'
import { Choices, Field } from '../components/Field.tsx'
import { Problem } from '../components/states.tsx'
import { useCall } from '../data/queries.ts'
import { ModelField } from '../settings/ModelField.tsx'
import { textAt, valueAt, without } from './draft.ts'
import { Fold, TaskField } from './fields.tsx'
import { labelOf, problemAt, setValue, useForm } from './form.ts'

const UNSET = 'default'

export function ModelFold() {
  const form = useForm()
  const { value, error } = useCall('providers', {})
  const providers = value?.providers ?? []
  const chosen = textAt(form.draft, 'provider') || DEFAULT_PROVIDER
  const isFree = providers.find(({ name }) => name === chosen)?.isFree
  const model =
    textAt(form.draft, 'model') || (chosen === DEFAULT_PROVIDER ? DEFAULT_MODEL : 'Its only model')
  // A model and its price belong to the provider that they were chosen for.
  const choose = (provider: string): void =>
    form.onChange({ ...without(without(form.draft, 'model'), 'price'), provider })
  return (
    <Fold
      name={['provider', 'model', 'price', 'effort']}
      title="The model"
      gist={`${model}, from ${chosen}`}
      filled={false}
    >
      <div className="fields">
        <Field
          label={labelOf('provider')}
          value={chosen}
          options={[...new Set([...providers.map(({ name }) => name), chosen])]}
          problem={problemAt(form, 'provider')}
          onChange={choose}
        />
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
            onChange={(typed) => setValue(form, 'model', typed || undefined)}
          />
        </div>
      </div>
      <Problem>{error}</Problem>
      {isFree && valueAt(form.draft, 'price') === undefined ? (
        <p className="muted">Models on {chosen} cost nothing, unless Settings gives them a price.</p>
      ) : (
        <>
          <div className="fields">
            <TaskField name="price.input" numeric />
            <TaskField name="price.output" numeric />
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
          options={Object.fromEntries([UNSET, ...EFFORTS].map((effort) => [effort, effort]))}
          onChange={(effort) => setValue(form, 'effort', effort === UNSET ? undefined : effort)}
        />
      </div>
      <Problem>{problemAt(form, 'effort')}</Problem>
    </Fold>
  )
}
