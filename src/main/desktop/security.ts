import { app, protocol, session, shell, type IpcMainInvokeEvent } from 'electron'
import { staticFiles } from '../server/static-files.ts'

/** A scheme of our own gives the page an origin, so that `'self'` means the console and not every local file. */
const SCHEME = 'nightdesk'
export const CONSOLE_URL = `${SCHEME}://console/`
const OPENED_OUTSIDE = new Set(['http:', 'https:', 'mailto:'])

function openOutside(address: string): void {
  const url = URL.parse(address)
  if (!url || !OPENED_OUTSIDE.has(url.protocol)) return
  shell.openExternal(url.href).catch((error: unknown) => console.error(`Could not open ${url.href}`, error))
}

/** Must run before the app is ready. */
export function confinePages(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }])
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-navigate', (event) => event.preventDefault())
    contents.on('will-frame-navigate', (event) => event.preventDefault())
    contents.on('will-attach-webview', (event) => event.preventDefault())
    contents.setWindowOpenHandler(({ url }) => {
      openOutside(url)
      return { action: 'deny' }
    })
  })
}

export function prepareSession(): void {
  const { defaultSession } = session
  defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false))
  defaultSession.setPermissionCheckHandler(() => false)
  // The spell checker would download its dictionaries.
  defaultSession.setSpellCheckerLanguages([])
  const files = staticFiles()
  protocol.handle(SCHEME, (request) => files.fetch(request))
}

export function isFromConsole({ sender, senderFrame }: IpcMainInvokeEvent): boolean {
  return senderFrame === sender.mainFrame && senderFrame.url.startsWith(CONSOLE_URL)
}
