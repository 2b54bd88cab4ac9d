// What the app does outside its window: notifications and keeping the machine awake.
import { Notification, powerSaveBlocker } from 'electron'
import type { Console } from '../api/console.ts'
import { APP_ICON, showWindow } from './window.ts'

const MAX_CLICKABLE_NOTIFICATIONS = 100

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
