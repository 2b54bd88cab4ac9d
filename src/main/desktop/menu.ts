import { Menu, type MenuItemConstructorOptions as Item, app } from 'electron'
import type { Overlay } from '../../shared/api/bridge.ts'
import { SCREENS } from '../../shared/api/screens.ts'
import { APP_ICON, showOverlay, showWindow } from './window.ts'

const SEPARATOR: Item = { type: 'separator' }

function screen(label: string, route: string, key: string | number): Item {
  return { label, accelerator: `CommandOrControl+${key}`, click: () => showWindow(route) }
}

function overlay(label: string, shown: Overlay, key: string): Item {
  return { label, accelerator: `CommandOrControl+${key}`, click: () => showOverlay(shown) }
}

export function installMenu(): void {
  const onMac = process.platform === 'darwin'
  const template: Item[] = [
    {
      label: '&File',
      submenu: [
        screen('New run', '/new', 'N'),
        overlay('Open task…', 'open-task', 'O'),
        overlay('Open saved log…', 'open-log', 'Shift+O'),
        SEPARATOR,
        screen('Settings', '/settings', ','),
        SEPARATOR,
        { role: 'close' },
        { role: 'quit', visible: !onMac },
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        { role: 'reload' },
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'togglefullscreen' },
      ],
    },
    {
      label: '&Go',
      submenu: [
        overlay('Go to…', 'palette', 'K'),
        SEPARATOR,
        ...SCREENS.map((place, index) => screen(place.label, `/${place.screen}`, index + 1)),
      ],
    },
    { role: 'windowMenu' },
    {
      role: 'help',
      submenu: [overlay('Keyboard shortcuts', 'shortcuts', '/'), { role: 'about', visible: !onMac }],
    },
  ]
  app.setAboutPanelOptions({
    applicationName: 'Nightdesk',
    applicationVersion: app.getVersion(),
    iconPath: APP_ICON,
  })
  // Elsewhere the window carries the icon.
  app.dock?.setIcon(APP_ICON)
  Menu.setApplicationMenu(Menu.buildFromTemplate(onMac ? [{ role: 'appMenu' }, ...template] : template))
}
