import { CornerLeftUp, FileText, Folder } from 'lucide-react'
import { type SubmitEvent, useEffect, useEffectEvent, useRef, useState } from 'react'
import { type DesktopBridge, PICK_TITLES } from '../../shared/api/bridge.ts'
import { Dialog } from '../components/Dialog.tsx'
import { Exact } from '../components/Exact.tsx'
import { Field } from '../components/Field.tsx'
import { Problem } from '../components/states.tsx'
import { useCall } from '../data/queries.ts'

interface ChooserProps {
  kind: 'folder' | 'task' | 'suite'
  onChoose: (path: string) => void
  onClose: () => void
}

function PageChooser({ kind, onChoose, onClose }: ChooserProps) {
  const [path, setPath] = useState('')
  const [typed, setTyped] = useState<string | null>(null)
  const { value: listing, error, stale } = useCall('browse', path ? { path } : {})
  const entries = listing?.entries.filter((entry) => kind !== 'folder' || entry.kind === 'folder') ?? []
  const parent = listing?.parent

  function enter(folder: string): void {
    setPath(folder)
    setTyped(null)
  }

  function choose(chosen: string): void {
    onClose()
    onChoose(chosen)
  }

  function goToTyped(event: SubmitEvent): void {
    event.preventDefault()
    if (typed !== null) enter(typed.trim())
  }

  return (
    <Dialog title={PICK_TITLES[kind]} onClose={onClose}>
      <form onSubmit={goToTyped}>
        <Field
          first
          label="Look in"
          value={typed ?? (error || stale ? path : (listing?.path ?? ''))}
          onChange={setTyped}
          beside={
            <button type="submit" className="button">
              Go
            </button>
          }
        />
      </form>
      <Problem>{error}</Problem>
      <ul className="chooser" aria-busy={stale}>
        {parent && (
          <li>
            <button type="button" className="row" onClick={() => enter(parent)}>
              <CornerLeftUp /> Up one folder
            </button>
          </li>
        )}
        {entries.map((entry) => (
          <li key={entry.path}>
            <button
              type="button"
              className="row"
              onClick={() => (entry.kind === 'folder' ? enter : choose)(entry.path)}
            >
              {entry.kind === 'folder' ? <Folder /> : <FileText />}
              <span className="truncate">
                <Exact>{entry.name}</Exact>
              </span>
            </button>
          </li>
        ))}
        {listing && entries.length === 0 && (
          <li className="empty">No {kind !== 'folder' && `${kind} files or `}folders in here.</li>
        )}
      </ul>
      {kind === 'folder' && (
        <div className="row">
          <button
            type="button"
            className="button primary"
            disabled={!listing || stale || error !== undefined || typed !== null}
            onClick={() => listing && choose(listing.path)}
          >
            Use this folder
          </button>
        </div>
      )}
    </Dialog>
  )
}

/** If the system's picker fails, the page's own takes its place. */
function SystemChooser({ desktop, ...props }: ChooserProps & { desktop: DesktopBridge }) {
  const [failed, setFailed] = useState(false)
  const asked = useRef(false)
  const ask = useEffectEvent(async () => {
    const path = await desktop.pick(props.kind)
    props.onClose()
    if (path !== null) props.onChoose(path)
  })
  useEffect(() => {
    if (!asked.current) ask().catch(() => setFailed(true))
    asked.current = true
  }, [])
  return failed && <PageChooser {...props} />
}

/** A browser's picker gives no path, and may be on another machine. */
export function Chooser(props: ChooserProps) {
  return window.nightdesk ? (
    <SystemChooser desktop={window.nightdesk} {...props} />
  ) : (
    <PageChooser {...props} />
  )
}
