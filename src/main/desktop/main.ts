import path from 'node:path'
import { app, dialog, ipcMain } from 'electron'
import { type Answer, CALL_CHANNEL, PICK_CHANNEL } from '../../shared/api/bridge.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { homeFolder, openConsole } from '../api/console.ts'
import { askWhereToSave, pick } from './files.ts'
import { installMenu } from './menu.ts'
import { notifyOfAlerts } from './notifications.ts'
import { showTray, stayAwakeWhileWorking } from './presence.ts'
import { quitInOrder } from './quitting.ts'
import { confinePages, isFromConsole, prepareSession } from './security.ts'
import { showWindow, tellWindow } from './window.ts'

const UNKNOWN_SENDER: Answer = { ok: false, message: 'Only the console may call Nightdesk.' }

async function start(): Promise<void> {
  // Electron would show an .asar file in someone's folder as a folder. Nightdesk itself is not in one.
  process.noAsar = true
  // The instance lock lives in this folder, which makes it one instance for each home.
  app.setPath('userData', path.join(homeFolder(), 'desktop'))
  if (!app.requestSingleInstanceLock()) {
    console.error('Nightdesk is already open.')
    return app.quit()
  }
  confinePages()
  await app.whenReady()

  const opened = openConsole()
  prepareSession()
  ipcMain.handle(CALL_CHANNEL, (event, method: unknown, input: unknown) =>
    isFromConsole(event) ? opened.call(method, input) : UNKNOWN_SENDER,
  )
  ipcMain.handle(PICK_CHANNEL, (event, kind: unknown) =>
    isFromConsole(event) ? pick(event.sender, kind) : null,
  )
  askWhereToSave()
  opened.subscribe(tellWindow)
  quitInOrder(opened)
  stayAwakeWhileWorking(opened)
  notifyOfAlerts(opened)
  showTray(opened)
  installMenu()
  app.on('second-instance', () => showWindow())
  app.on('activate', () => showWindow())
  showWindow()
}

// Not awaited: Electron holds back `ready` until this module has finished loading.
start().catch((error: unknown) => {
  dialog.showErrorBox('Nightdesk could not start', messageOf(error))
  app.exit(1)
})
