// The system's dialogs for opening and saving.
import path from 'node:path'
import { BrowserWindow, type OpenDialogOptions, type WebContents, app, dialog, session } from 'electron'
import { z } from 'zod'
import { PICK_KINDS, PICK_TITLES, type PickKind, TASK_EXTENSIONS } from '../../shared/api/bridge.ts'
import { CONSOLE_URL } from './security.ts'

const PICKERS: Record<PickKind, OpenDialogOptions> = {
  folder: { properties: ['openDirectory', 'createDirectory'] },
  suite: { properties: ['openFile'], filters: [{ name: 'Suites', extensions: TASK_EXTENSIONS }] },
  task: { properties: ['openFile'], filters: [{ name: 'Task files', extensions: TASK_EXTENSIONS }] },
  log: {
    properties: ['openFile'],
    filters: [
      { name: 'Saved logs', extensions: ['jsonl'] },
      { name: 'All files', extensions: ['*'] },
    ],
  },
}

export async function pick(page: WebContents, wanted: unknown): Promise<string | null> {
  const kind = z.enum(PICK_KINDS).parse(wanted)
  const window = BrowserWindow.fromWebContents(page)
  if (!window) return null
  const { filePaths } = await dialog.showOpenDialog(window, { title: PICK_TITLES[kind], ...PICKERS[kind] })
  return filePaths[0] ?? null
}

/** An export is a Blob that the console made. Nothing else is downloaded. */
export function askWhereToSave(): void {
  session.defaultSession.on('will-download', (event, item) => {
    if (!item.getURL().startsWith(`blob:${CONSOLE_URL}`)) return event.preventDefault()
    const name = item.getFilename()
    item.setSaveDialogOptions({
      title: 'Save the export',
      defaultPath: path.join(app.getPath('downloads'), name),
    })
    item.once('done', (_event, state) => {
      if (state !== 'interrupted') return
      void dialog.showMessageBox({
        type: 'error',
        message: `${name} was not saved`,
        detail: 'Check that the folder can be written to and that the disk has room, then export again.',
      })
    })
  })
}
