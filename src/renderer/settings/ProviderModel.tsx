import { useState } from 'react'
import type { HealthCheck } from '../../shared/api/maintenance.ts'
import type { ProviderView } from '../../shared/task/providers.ts'
import { HEALTH_LOOKS, Label } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAction } from '../data/queries.ts'
import { ModelField } from './ModelField.tsx'
import { useSaver } from './saving.ts'

interface ProviderModelProps {
  provider: ProviderView
  priced: string[]
  usualModel: string | undefined
}

export function ProviderModel({ provider: { name, isFree }, priced, usualModel }: ProviderModelProps) {
  const [typed, setTyped] = useState<string>()
  const [tested, setTested] = useState<{ model: string; check?: HealthCheck }>()
  const testing = useAction()
  const saver = useSaver()
  const text = typed ?? usualModel ?? ''
  const model = text.trim()
  const isTested = tested?.model === model && !testing.busy
  const isUsual = model === usualModel
  const isPaid = !isFree || priced.includes(model)

  function test(): void {
    setTested({ model })
    testing.run(async () => setTested({ model, check: await call('testModel', { provider: name, model }) }))
  }

  return (
    <div className="stack">
      <ModelField provider={name} value={text} onChange={setTyped} />
      <div className="row wrap">
        <Button disabled={model === '' || testing.busy} onClick={test}>
          Test
        </Button>
        <Button
          disabled={model === '' || isUsual || saver.busy}
          onClick={() =>
            saver.run(() => saver.save({ key: ['new_tasks'], value: { provider: name, model } }))
          }
        >
          Use for new tasks
        </Button>
        {isUsual && (
          <a className="button" href="#/new">
            Start a new run
          </a>
        )}
        <span className="muted">
          Test makes one real tool call, which {isPaid ? 'is paid for' : 'costs nothing'}.
        </span>
      </div>
      <output className="prose test-result">
        {testing.busy && (
          <span className="muted">
            Testing…{isFree && ' A model that has to load first can take minutes.'}
          </span>
        )}
        {isTested && tested.check && (
          <>
            <Label {...HEALTH_LOOKS[tested.check.status]} /> {tested.check.detail}
          </>
        )}
      </output>
      <Problem>{isTested ? testing.error : null}</Problem>
      <Problem>{saver.error}</Problem>
    </div>
  )
}
