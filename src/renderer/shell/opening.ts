import { TASK_EXTENSIONS } from '../../shared/api/bridge.ts'
import { MAX_SENT_LOG_BYTES } from '../../shared/api/review.ts'
import { call } from '../data/api.ts'
import { navigate, runRoute, taskRoute } from '../data/route.ts'
import { newRunIn } from '../new-run/unsaved.ts'
import { runErrand } from './errand.tsx'

const NO_PATH = 'A browser does not tell Nightdesk where a dropped file or folder is. In New run, use'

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
      `${log.name} is over ${MAX_SENT_LOG_BYTES / 1e6} MB, the most that a browser can send. Open it in the desktop app.`,
    )
  const input = typeof log === 'string' ? { path: log } : { name: log.name, base64: await base64Of(log) }
  navigate(runRoute((await call('openLog', input)).run))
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
    (log: string | File | null) => log && runErrand(what, () => openLog(log)),
    (error: unknown) => runErrand(what, () => Promise.reject(error)),
  )
}

/** A drop only ever shows something: it saves no task and starts no run. */
export function openDropped({ items, files }: DataTransfer): void {
  const [file, ...others] = files
  if (!file) return
  const isFolder = [...items].some((item) => item.webkitGetAsEntry()?.isDirectory)
  const isTask = TASK_EXTENSIONS.some((extension) => file.name.toLowerCase().endsWith(`.${extension}`))
  runErrand(others.length > 0 ? 'open these' : `open ${file.name}`, async () => {
    if (others.length > 0) throw new Error('Drop one folder, task file or saved log at a time.')
    const path = window.nightdesk?.pathOf(file)
    if (!isFolder && !isTask) return openLog(path || file)
    if (!path) throw new Error(`${NO_PATH} ${isFolder ? '“Choose…”' : '“Open a task file…”'} instead.`)
    if (isFolder) newRunIn(path)
    else navigate(taskRoute(path))
  })
}
