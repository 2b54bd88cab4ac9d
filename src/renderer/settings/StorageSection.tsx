import { useState } from 'react'
import { formatBytes } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Facts } from '../components/Facts.tsx'
import { Panel } from '../components/Page.tsx'
import { Pending, Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAction, useCall } from '../data/queries.ts'

export function StorageSection() {
  const { value, error, reload } = useCall('storage', {})
  const action = useAction()
  const [freed, setFreed] = useState<number | null>(null)
  const collect = (): void =>
    action.run(async () => {
      setFreed((await call('collect', {})).freedBytes)
      reload()
    })
  return (
    <Panel title="Storage">
      {value && !error ? (
        <Facts
          facts={{
            'Records of runs': formatBytes(value.logBytes),
            'Snapshots for undo': formatBytes(value.snapshotBytes),
            'Staged copies and examples': formatBytes(value.workBytes),
          }}
        />
      ) : (
        <Pending error={error} retry={reload} />
      )}
      <p className="muted">
        A run keeps its snapshots until you delete it from its own screen. Collecting removes only those that
        no run needs.
      </p>
      <Problem>{action.error}</Problem>
      <div className="row">
        <Button disabled={action.busy} onClick={collect}>
          Collect unused snapshots
        </Button>
        <output className="muted">
          {freed !== null && (freed > 0 ? `Freed ${formatBytes(freed)}.` : 'There was nothing to collect.')}
        </output>
      </div>
    </Panel>
  )
}
