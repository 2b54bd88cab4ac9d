// No suite starts from the console before its cost has been shown.
import { useState } from 'react'
import { suiteSchema } from '../../shared/task/evals.ts'
import { type EvalCost, describeEvalCost, shortfallOf } from '../../shared/views/eval-cost.ts'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { Field } from '../components/Field.tsx'
import { Caution, Pending, Problem } from '../components/states.tsx'
import { useAction, useCall } from '../data/queries.ts'
import { startSuite } from './data.ts'
import './evals.css'

interface Props {
  path: string
  onStarted: () => void
}

function Sized({ path, onStarted, written }: Props & { written: EvalCost }) {
  const [trialsText, setTrials] = useState(String(written.trials))
  const [usdText, setUsd] = useState(String(written.capUsd))
  const trials = suiteSchema.shape.trials.safeParse(trialsText)
  const usd = suiteSchema.shape.usd.safeParse(usdText)
  const order = { path, trials: trials.data, usd: usd.data }
  const { value: cost = written, error, stale } = useCall('estimateEval', order)
  const starting = useAction()
  const isValid = trials.success && usd.success && !error
  const shortfall = shortfallOf(cost)
  return (
    <>
      <div className="suite-size">
        <Field
          label={cost.cases > 1 ? 'Trials of each case' : 'Trials'}
          value={trialsText}
          onChange={setTrials}
          problem={trials.error?.issues[0]?.message}
        />
        <Field
          label="Budget, in US dollars"
          value={usdText}
          onChange={setUsd}
          problem={usd.error?.issues[0]?.message}
        />
      </div>
      <output className="stack">
        {isValid && <strong>{describeEvalCost(cost)}</strong>}
        {isValid && shortfall && <Caution>{shortfall}</Caution>}
      </output>
      <Problem>{starting.error ?? error}</Problem>
      <div className="row">
        <Button
          primary
          disabled={!isValid || stale || starting.busy}
          onClick={() => starting.run(() => startSuite(order).then(onStarted))}
        >
          Run the suite
        </Button>
      </div>
    </>
  )
}

export function RunSuite(props: Props) {
  const { value, error, reload } = useCall('estimateEval', { path: props.path })
  return value ? <Sized {...props} written={value} /> : <Pending error={error} retry={reload} />
}

export function RunSuiteDialog({ path, onClose }: { path: string; onClose: () => void }) {
  return (
    <Dialog title="Run this suite?" onClose={onClose}>
      <code className="well">{path}</code>
      <RunSuite path={path} onStarted={onClose} />
    </Dialog>
  )
}
