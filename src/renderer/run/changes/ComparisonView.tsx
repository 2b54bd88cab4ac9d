import type { FileChange } from '../../../shared/log/files.ts'
import { Diff } from '../../components/ActionPreview.tsx'
import { CellGrid } from '../../components/CellGrid.tsx'
import { ExactText } from '../../components/Exact.tsx'
import { Problem } from '../../components/states.tsx'
import { useCall } from '../../data/queries.ts'
import { useIsSaved } from '../../sharing/saved.ts'

function Side({ label, path, source }: { label: string; path: string; source: string | null }) {
  return (
    <figure>
      <figcaption className="caption">{label}</figcaption>
      {source ? <img src={source} alt={`${label}: ${path}`} /> : <p className="muted">No picture</p>}
    </figure>
  )
}

function Compared({ change: { path, before, after } }: { change: FileChange }) {
  const { value, error, stale } = useCall('compare', { change: { path, before, after } })
  if (!stale && error) return <Problem>{error}</Problem>
  if (stale || !value) return <output className="muted loading">Loading…</output>
  if (value.kind === 'pictures') {
    const isSame = before?.kind === 'file' && after?.kind === 'file' && before.hash === after.hash
    return (
      <div className="sides">
        {!isSame && <Side label="Before" path={path} source={value.before} />}
        <Side label={isSame ? 'The same picture' : 'After'} path={path} source={value.after} />
      </div>
    )
  }
  if (value.kind === 'text') return <Diff text={value.diff} />
  if (value.grid) return <CellGrid grid={value.grid} />
  return <ExactText className="prose muted">{value.text}</ExactText>
}

export function ComparisonView({ change }: { change: FileChange }) {
  if (useIsSaved())
    return <p className="muted">The file’s contents are not in the log, so there is no diff.</p>
  return <Compared change={change} />
}
