// What the app does outside its window: the tray icon, notifications and keeping the machine awake.
import { Menu, Notification, Tray, powerSaveBlocker } from 'electron'
import { plural } from '../../shared/format.ts'
import { packagePath } from '../package-paths.ts'
import type { Console } from '../runs/console.ts'
import { APP_ICON, showWindow } from './window.ts'

const MAX_CLICKABLE_NOTIFICATIONS = 100

export function showTray(source: Console): void {
  // macOS tints an image whose name ends in Template to suit the menu bar.
  const icon = process.platform === 'darwin' ? 'trayTemplate.png' : 'tray.png'
  const tray = new Tray(packagePath('resources', 'icons', icon))
  tray.setContextMenu(
    Menu.buildFromTemplate([
      { label: 'Open Nightdesk', click: () => showWindow() },
      { label: 'Approvals', click: () => showWindow('/approvals') },
      { type: 'separator' },
      { role: 'quit' },
    ]),
  )
  tray.on('click', () => showWindow())
  const describe = () => tray.setToolTip(`Nightdesk: ${plural(source.liveRuns().length, 'live run')}`)
  describe()
  source.subscribe(describe)
}

export function stayAwakeWhileWorking(source: Console): void {
  let blocker: number | null = null
  source.subscribe(() => {
    const working = source.liveRuns().some((run) => run.working)
    if (working) blocker ??= powerSaveBlocker.start('prevent-app-suspension')
    else if (blocker !== null) {
      powerSaveBlocker.stop(blocker)
      blocker = null
    }
  })
}

/** Some Linux notification servers read a body as markup, and part of it comes from a model. */
function asPlainText(body: string): string {
  return process.platform === 'linux' ? body.replaceAll('<', '‹').replaceAll('>', '›') : body
}

export function notifyOfAlerts(source: Console): void {
  // A notification that is garbage-collected loses its click handler.
  const shown: Notification[] = []
  source.onAlert(({ title, body, route }) => {
    if (!Notification.isSupported()) return
    const notification = new Notification({ title, body: asPlainText(body), icon: APP_ICON })
    notification.on('click', () => showWindow(route))
    notification.show()
    if (shown.push(notification) > MAX_CLICKABLE_NOTIFICATIONS) shown.shift()?.close()
  })
}
