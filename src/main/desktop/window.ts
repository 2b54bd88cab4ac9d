import { BrowserWindow, nativeTheme } from 'electron'
import { NOTICE_CHANNEL, type Notice, type Overlay } from '../../shared/api/bridge.ts'
import { packagePath } from '../package-paths.ts'
import { CONSOLE_URL } from './security.ts'

export const APP_ICON = packagePath('resources', 'icons', 'app.png')

/** A closed window is destroyed. The log has everything that the next one shows. */
let current: BrowserWindow | null = null

function load(window: BrowserWindow, route: string): void {
  window.loadURL(`${CONSOLE_URL}#${route}`).catch((error: unknown) => console.error(error))
}

function createWindow(route: string): BrowserWindow {
  const window = new BrowserWindow({
    title: 'Nightdesk',
    icon: APP_ICON,
    width: 1360,
    height: 880,
    minWidth: 400,
    minHeight: 480,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#0e1116' : '#f5f6f8',
    webPreferences: {
      preload: packagePath('out', 'preload', 'index.cjs'),
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  })
  window.on('closed', () => (current = null))
  load(window, route)
  return window
}

export function tellWindow(notice: Notice): void {
  if (current && !current.webContents.isDestroyed()) current.webContents.send(NOTICE_CHANNEL, notice)
}

/** Brings the one window to the front, opening it if need be, at `route` if one is given. */
export function showWindow(route?: string): void {
  if (!current) {
    current = createWindow(route ?? '/')
    return
  }
  const { webContents } = current
  // A page that is still loading, or has crashed, would miss a notice.
  if (webContents.isCrashed() || (route && webContents.isLoading())) load(current, route ?? '/')
  else if (route) tellWindow({ kind: 'open', route })
  if (current.isMinimized()) current.restore()
  current.show()
}

export function showOverlay(overlay: Overlay): void {
  showWindow()
  const tell = () => tellWindow({ kind: 'show', overlay })
  if (current?.webContents.isLoading()) current.webContents.once('did-finish-load', tell)
  else tell()
}
