// System notifications, and what Windows and macOS ask of an app that shows them.
import path from 'node:path'
import { BrowserWindow, Notification, app, shell } from 'electron'
import type { Console } from '../api/console.ts'
import { packagePath } from '../package-paths.ts'
import { APP_ICON, showWindow } from './window.ts'

const MAX_CLICKABLE_NOTIFICATIONS = 100
/** Windows keeps a person's settings and old notifications under these, so they never change. */
const WINDOWS_IDENTITY = {
  appUserModelId: 'Nightdesk.Console',
  toastActivatorClsid: '{51B0AE84-672C-4B97-B853-42D0259F4F05}',
}

/** Windows shows notifications only for an app with a shortcut in the Start menu that carries both ids. */
function introduceToWindows(): void {
  app.setAppUserModelId(WINDOWS_IDENTITY.appUserModelId)
  app.setToastActivatorCLSID(WINDOWS_IDENTITY.toastActivatorClsid)
  // Electron would otherwise write this itself, with no arguments, and it would open a bare Electron.
  const programs = path.join(app.getPath('appData'), 'Microsoft', 'Windows', 'Start Menu', 'Programs')
  shell.writeShortcutLink(path.join(programs, `${app.name}.lnk`), {
    target: process.execPath,
    args: `"${packagePath()}"`,
    ...WINDOWS_IDENTITY,
  })
  // A notification from before a restart has no object left to hear the click.
  Notification.handleActivation(() => showWindow())
}

/** Some Linux notification servers read a body as markup, and part of it comes from a model. */
function asPlainText(body: string): string {
  return process.platform === 'linux' ? body.replaceAll('<', '‹').replaceAll('>', '›') : body
}

/** macOS refuses the notifications of an app that is not signed, and Electron as npm installs it is not. */
function drawAttention(cause: string): void {
  console.error(`A notification could not be shown: ${cause}`)
  if (app.dock) app.dock.bounce('critical')
  else BrowserWindow.getAllWindows()[0]?.flashFrame(true)
}

/** Must run before the first window opens, which takes its identity from the app's. */
export function notifyOfAlerts(source: Console): void {
  if (process.platform === 'win32') introduceToWindows()
  // A notification that is garbage-collected loses its click handler, and on macOS is withdrawn.
  const shown: Notification[] = []
  source.onAlert(({ title, body, route }) => {
    if (!Notification.isSupported()) return drawAttention('this system has none')
    const notification = new Notification({ title, body: asPlainText(body), icon: APP_ICON })
    notification.on('click', () => showWindow(route))
    notification.on('failed', (_event, cause) => drawAttention(cause))
    notification.show()
    if (shown.push(notification) > MAX_CLICKABLE_NOTIFICATIONS) shown.shift()?.close()
  })
}
