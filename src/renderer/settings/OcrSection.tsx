import { formatBytes } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Panel } from '../components/layout.tsx'
import { Meter } from '../components/Meters.tsx'
import { Pending, Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useCall } from '../data/queries.ts'
import { useSaver } from './saving.ts'

const PROGRESS_MS = 300

export function OcrSection() {
  const saver = useSaver()
  const {
    value: status,
    error,
    reload,
  } = useCall(
    'ocr',
    {},
    // A download goes on when its screen is left.
    { refetchInterval: ({ state }) => (saver.busy || state.data?.state === 'installing') && PROGRESS_MS },
  )
  return (
    <Panel title="Checking pictures">
      <p>
        OCR reads each scan on this machine, so that a value which the model reports can be looked for on it.
      </p>
      {(!status || error) && <Pending error={error} retry={reload} />}
      {status?.state === 'ready' && <p className="muted prose">{status.detail}</p>}
      <Problem>{saver.error ?? (status?.state === 'broken' ? status.detail : undefined)}</Problem>
      {status?.state === 'installing' && (
        <Meter
          label="Downloading"
          value={status.receivedBytes}
          limit={status.downloadBytes}
          format={formatBytes}
          aside={0}
        />
      )}
      {(status?.state === 'absent' || status?.state === 'broken') && !status.fromEnvironment && (
        <div className="row">
          <Button disabled={saver.busy} onClick={() => saver.run(() => call('installOcr', {}))}>
            Install OCR
          </Button>
          <span className="muted">
            Downloads {formatBytes(status.downloadBytes)} from PaddlePaddle on Hugging Face. Until then,
            pictures are not checked.
          </span>
        </div>
      )}
    </Panel>
  )
}
