import { SECOND } from '../../shared/text/units.ts'
import { Checkbox } from '../components/Field.tsx'
import { Panel } from '../components/layout.tsx'
import { Pending, Problem, Warning } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAction, useCall } from '../data/queries.ts'

export function ServiceSection() {
  const action = useAction()
  const { value: status, error, reload } = useCall('service', {}, { refetchInterval: 3 * SECOND })
  function toggle(): void {
    if (action.busy) return
    action.run(() => call(status?.installed ? 'uninstallService' : 'installService', {}).finally(reload))
  }
  return (
    <Panel title="Background service">
      {(!status || error) && <Pending error={error} retry={reload} />}
      {status && (
        <>
          <Checkbox checked={status.installed} onChange={toggle}>
            Keep schedules, deliver pages and resume interrupted runs with no window open
          </Checkbox>
          <output className="muted prose">{action.busy ? 'Asking the system…' : status.detail}</output>
          <Problem>{action.error}</Problem>
          {!action.busy && status.problems.map((problem) => <Warning key={problem}>{problem}</Warning>)}
          <p className="muted prose">
            It looks in the keychain for the keys that you save here. Any that you give as variables go in{' '}
            <code>{status.variablesFile}</code>, a line each, as <code>NAME=value</code>.
          </p>
        </>
      )}
    </Panel>
  )
}
