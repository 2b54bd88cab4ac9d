// Opening that belongs to no screen, such as of a dropped file.
import { useEffect, useState } from 'react'
import { TASK_EXTENSIONS } from '../../shared/api/bridge.ts'
import { MAX_SENT_LOG_BYTES } from '../../shared/api/review.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { Dialog } from '../components/Dialog.tsx'
import { Empty, Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { closeOverlay } from '../data/overlay.ts'
import { navigate, showRun, taskRoute } from '../data/route.ts'
import { createStore, useStore } from '../data/store.ts'
import { newRunIn } from '../new-run/unsaved.ts'

const NO_PATH = 'A browser does not tell Nightdesk where a dropped file or folder is. In New run, use'

const current = createStore<{ what: string; error?: string } | null>(null)

/** `what` follows "Could not", as in "open the log". */
export function tryToOpen(what: string, job: () => Promise<void>): void {
  const opening = { what }
  current.set(opening)
  job().then(
    () => current.get() === opening && current.set(null),
    (error: unknown) => current.set({ what, error: messageOf(error) }),
  )
}

export function OpeningStatus() {
  const opening = useStore(current)
  if (!opening) return null
  if (opening.error === undefined) return <output className="opening panel padded loading">Opening…</output>
  return (
    <Dialog title={`Could not ${opening.what}`} onClose={() => current.set(null)}>
      <Problem>{opening.error}</Problem>
    </Dialog>
  )
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.addEventListener('error', () => reject(new Error(`${file.name} could not be read.`)))
    reader.addEventListener('load', () =>
      resolve(typeof reader.result === 'string' ? (reader.result.split(';base64,')[1] ?? '') : ''),
    )
    reader.readAsDataURL(file)
  })
}

async function openLog(log: string | File): Promise<void> {
  if (typeof log !== 'string' && log.size > MAX_SENT_LOG_BYTES)
    throw new Error(
      `${log.name} is over ${formatBytes(MAX_SENT_LOG_BYTES)}, the most that a browser can send. Open it in the desktop app.`,
    )
  const input = typeof log === 'string' ? { path: log } : { name: log.name, base64: await base64Of(log) }
  showRun(await call('openLog', input))
}

function pickInBrowser(): Promise<File | null> {
  const input = Object.assign(document.createElement('input'), { type: 'file' })
  return new Promise((resolve) => {
    for (const type of ['change', 'cancel'])
      input.addEventListener(type, () => resolve(input.files?.[0] ?? null))
    input.click()
  })
}

export function chooseLog(): void {
  const what = 'open the saved log'
  const picked = window.nightdesk?.pick('log') ?? pickInBrowser()
  picked.then(
    (log: string | File | null) => log && tryToOpen(what, () => openLog(log)),
    (error: unknown) => tryToOpen(what, () => Promise.reject(error)),
  )
}

/** A drop only ever shows something: it saves no task and starts no run. */
function openDropped({ items, files }: DataTransfer): void {
  const [file, ...others] = files
  if (!file) return
  const isFolder = [...items].some((item) => item.webkitGetAsEntry()?.isDirectory)
  const isTask = TASK_EXTENSIONS.some((extension) => file.name.toLowerCase().endsWith(`.${extension}`))
  tryToOpen(others.length > 0 ? 'open these' : `open ${file.name}`, async () => {
    if (others.length > 0) throw new Error('Drop one folder, task file or saved log at a time.')
    const path = window.nightdesk?.pathOf(file)
    if (!isFolder && !isTask) return openLog(path || file)
    if (!path) throw new Error(`${NO_PATH} ${isFolder ? '“Choose…”' : '“Open a task file…”'} instead.`)
    if (isFolder) newRunIn(path)
    else navigate(taskRoute(path))
  })
}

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
