import { Menu, type MenuItemConstructorOptions } from 'electron'
import { showWindow } from './window.ts'

function screen(label: string, route: string, key: string): MenuItemConstructorOptions {
  return { label, accelerator: `CommandOrControl+${key}`, click: () => showWindow(route) }
}

export function installMenu(): void {
  const onMac = process.platform === 'darwin'
  const template: MenuItemConstructorOptions[] = [
    {
      label: '&File',
      submenu: [
        screen('New run', '/new', 'N'),
        screen('Settings', '/settings', ','),
        { type: 'separator' },
        { role: 'close' },
        { role: 'quit', visible: !onMac },
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        screen('Desk', '/', '1'),
        screen('Approvals', '/approvals', '2'),
        { type: 'separator' },
        { role: 'reload' },
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'togglefullscreen' },
      ],
    },
    { role: 'windowMenu' },
  ]
  Menu.setApplicationMenu(Menu.buildFromTemplate(onMac ? [{ role: 'appMenu' }, ...template] : template))
}
