import { useEffect, useState } from 'react'
import { Empty } from '../components/states.tsx'
import { closeOverlay } from '../data/overlay.ts'
import { openDropped } from './opening.ts'

/** The whole window takes a file. Dragged text is left to the field under it. */
export function DropTarget() {
  // Each element that a drag crosses reports an entry and then an exit.
  const [depth, setDepth] = useState(0)

  useEffect(() => {
    const listening = new AbortController()
    function on(
      type: 'dragenter' | 'dragover' | 'dragleave' | 'drop',
      act?: (dragged: DataTransfer) => void,
    ): void {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return
        event.preventDefault()
        act?.(event.dataTransfer)
      }
      addEventListener(type, listener, { signal: listening.signal })
    }
    on('dragenter', () => setDepth((entered) => entered + 1))
    on('dragleave', () => setDepth((entered) => Math.max(0, entered - 1)))
    on('dragover')
    on('drop', (dropped) => {
      setDepth(0)
      closeOverlay()
      openDropped(dropped)
    })
    return () => listening.abort()
  }, [])

  return (
    depth > 0 && (
      <div className="drop-target">
        <Empty title={window.nightdesk ? 'Drop a folder, a task file or a saved log' : 'Drop a saved log'}>
          It opens for you to read. Nothing starts.
        </Empty>
      </div>
    )
  )
}
