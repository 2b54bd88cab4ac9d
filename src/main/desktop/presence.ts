// What the app does outside its window: keeping the machine awake and the tray.
import { powerSaveBlocker, Menu, type MenuItemConstructorOptions, Tray } from 'electron'
import type { Console } from '../api/console.ts'
import { showWindow } from './window.ts'
import { plural } from '../../shared/text/format.ts'
import { packagePath } from '../package-paths.ts'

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

const MAX_LISTED_RUNS = 10
const MAX_NAME_LENGTH = 50

type LiveRun = ReturnType<Console['liveRuns']>[number]

function labelOf({ name, working }: LiveRun): string {
  const short = name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH)}…` : name
  // A single & would mark the next letter as the item's key.
  return `${short.replaceAll('&', '&&')}: ${working ? 'running' : 'waiting for you'}`
}

function itemsFor(live: LiveRun[]): MenuItemConstructorOptions[] {
  const waitingFirst = live.toSorted((a, b) => Number(a.working) - Number(b.working))
  return [
    { label: plural(live.length, 'live run'), enabled: false },
    ...waitingFirst
      .slice(0, MAX_LISTED_RUNS)
      .map((run) => ({ label: labelOf(run), click: () => showWindow(`/runs/${run.run}`) })),
    { type: 'separator' },
    { label: 'Open Nightdesk', click: () => showWindow() },
    { label: 'Approvals', click: () => showWindow('/approvals') },
    { label: 'Morning report', click: () => showWindow('/report') },
    { label: 'New run', click: () => showWindow('/new') },
    { type: 'separator' },
    { role: 'quit' },
  ]
}

export function showTray(source: Console): void {
  // macOS tints an image whose name ends in Template to suit the menu bar.
  const icon = process.platform === 'darwin' ? 'trayTemplate.png' : 'tray.png'
  const tray = new Tray(packagePath('resources', 'icons', icon))
  let shown = ''
  function describe(): void {
    const live = source.liveRuns()
    // Replacing the menu at every step would close it under the pointer.
    if (shown === JSON.stringify(live)) return
    shown = JSON.stringify(live)
    tray.setToolTip(`Nightdesk: ${plural(live.length, 'live run')}`)
    tray.setContextMenu(Menu.buildFromTemplate(itemsFor(live)))
  }
  tray.on('click', () => showWindow())
  describe()
  source.subscribe(describe)
}
