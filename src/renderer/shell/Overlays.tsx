import { useEffect } from 'react'
import { closeOverlay, overlay } from '../data/overlay.ts'
import { navigate, taskRoute } from '../data/route.ts'
import { useStore } from '../data/store.ts'
import { Chooser } from '../new-run/Chooser.tsx'
import { DropTarget } from './DropTarget.tsx'
import { Errand } from './errand.tsx'
import { chooseLog } from './opening.ts'
import { Palette } from './Palette.tsx'
import { listenForShortcuts } from './shortcuts.ts'
import { ShortcutSheet } from './ShortcutSheet.tsx'

/** All that can appear over any screen. */
export function Overlays() {
  const shown = useStore(overlay)
  useEffect(() => listenForShortcuts(), [])
  useEffect(() => {
    if (shown !== 'open-log') return
    closeOverlay()
    chooseLog()
  }, [shown])

  return (
    <>
      {shown === 'palette' && <Palette />}
      {shown === 'shortcuts' && <ShortcutSheet />}
      {shown === 'open-task' && (
        <Chooser kind="task" onChoose={(path) => navigate(taskRoute(path))} onClose={closeOverlay} />
      )}
      <Errand />
      <DropTarget />
    </>
  )
}
