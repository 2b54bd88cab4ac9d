import { CornerLeftUp, FileText, Folder } from 'lucide-react'
import { useEffect, useEffectEvent, useRef, useState } from 'react'
import { type DesktopBridge, PICK_TITLES } from '../../shared/api/bridge.ts'
import { Button, type ButtonProps } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { Exact } from '../components/Exact.tsx'
import { Field, submitting } from '../components/Field.tsx'
import { Problem } from '../components/states.tsx'
import { useCall } from '../data/queries.ts'

interface ChooserProps {
  kind: 'folder' | 'task' | 'suite'
  onChoose: (path: string) => void
  onClose: () => void
}

function OwnChooser({ kind, onChoose, onClose }: ChooserProps) {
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

  return (
    <Dialog title={PICK_TITLES[kind]} onClose={onClose}>
      <form onSubmit={submitting(() => typed !== null && enter(typed.trim()))}>
        <Field
          first
          label="Look in"
          value={typed ?? (error || stale ? path : (listing?.path ?? ''))}
          onChange={setTyped}
          beside={<Button type="submit">Go</Button>}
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
          <Button
            primary
            disabled={!listing || stale || error !== undefined || typed !== null}
            onClick={() => listing && choose(listing.path)}
          >
            Use this folder
          </Button>
        </div>
      )}
    </Dialog>
  )
}

/** If the system's picker fails, the console's own takes its place. */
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
  return failed && <OwnChooser {...props} />
}

/** A browser's picker gives no path, and may be on another machine. */
export function Chooser(props: ChooserProps) {
  return window.nightdesk ? (
    <SystemChooser desktop={window.nightdesk} {...props} />
  ) : (
    <OwnChooser {...props} />
  )
}

export function ChooseButton({ kind, onChoose, ...button }: Omit<ChooserProps, 'onClose'> & ButtonProps) {
  const [choosing, setChoosing] = useState(false)
  return (
    <>
      <Button {...button} onClick={() => setChoosing(true)} />
      {choosing && <Chooser kind={kind} onChoose={onChoose} onClose={() => setChoosing(false)} />}
    </>
  )
}
